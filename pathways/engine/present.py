"""Which assessments are shown on this occasion, and what else the outcome must say."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from mappers.chart import Chart
from mappers.facts import UNDATED, Order
from mappers.records import Supply
from pathways.assessment import Assessment, Outcome
from pathways.concepts import group
from pathways.engine.course import course
from pathways.engine.gaps import undecided
from pathways.engine.pathway import Pathway
from pathways.engine.unrecognized import unrecognized
from pathways.engine.workup import Round
from pathways.gates.completeness import INCOMPLETE_CHART, missing_lists
from pathways.record.case import Case
from pathways.record.picking import of_kind


def nothing(chart: Chart, now: float, silent: dict[str, str]) -> Outcome:
    """For a patient who gets no card from any pathway."""
    if now != UNDATED:
        return Outcome(chart.patient_id, None, now, chart.zone, silent=silent)
    # With no clock and nothing dated, it may be that the failed queries held it all.
    return Outcome(chart.patient_id, None, 0, chart.zone, silent=silent, undecided=tuple(missing_lists(chart)))


def present(
    round: Round, acute: Sequence[Assessment], reasons: Mapping[str, str | None], asked_for: Collection[str]
) -> Outcome:
    """`reasons` says why each pathway of this occasion is silent; `asked_for` holds the types that were needed."""
    case, chart = round.case, round.case.chart
    pathways = [round.workups[id].pathway for id in reasons]
    silent = {id: why for id, why in reasons.items() if why}
    orders = _discharge_orders(case) if acute else []
    assessments = [_beside_an_order(assessment, orders) for assessment in acute]
    for pathway in pathways:
        if pathway.scope == "standing" and pathway.id not in silent:
            if why := pathway.why_not_beside(case, acute):
                silent[pathway.id] = why
            else:
                assessments.append(pathway.conclude(round.workups[pathway.id]))
    unshown = [a for a in assessments if case.moment.occasion == "discharge" and not _argues_against_leaving(a)]
    silent |= {
        assessment.pathway: "it has no warning, and no finding that must be raised at discharge"
        for assessment in unshown
    }
    shown = [assessment for assessment in assessments if assessment.pathway not in silent]
    return Outcome(
        patient_id=chart.patient_id,
        encounter_id=case.visit.id,
        time=case.now,
        zone=chart.zone,
        assessments=tuple(sorted(shown, key=lambda assessment: not assessment.warning)),
        discharge_order=bool(orders),
        sex=chart.sex,
        unshown=tuple(unshown),
        silent={id: silent[id] for id in reasons if id in silent},
        unchecked={
            kind: supply
            for kind, supply in chart.supply.items()
            if supply is Supply.FAILED or (supply is Supply.NOT_SUPPLIED and kind in asked_for)
        },
        undecided=_undecided(round, pathways, shown),
        unrecognized=unrecognized(case, assessments, results_too=bool(round.acute or round.switched_off)),
        course=course(round, shown),
        user_is_clinician=case.moment.user_is_clinician,
    )


def _argues_against_leaving(assessment: Assessment) -> bool:
    is_more_than_a_question = any(not finding.quiet for finding in assessment.findings)
    is_ill = any(reason.is_illness for reason in assessment.reasons)
    return assessment.warning or is_ill or assessment.next_troponin is not None or is_more_than_a_question


def _beside_an_order(assessment: Assessment, orders: Sequence[Order]) -> Assessment:
    """A draft came from a suggestion, so it stands or falls with that. A signed order may be the clinician's own."""
    if not orders or not assessment.gates or assessment.holds:
        return assessment
    if any(order.status == "draft" for order in orders) or _argues_against_leaving(assessment):
        return replace(assessment, order_is_at_odds=True, warning=True)
    return assessment


def _discharge_orders(case: Case) -> list[Order]:
    orders = of_kind(case.orders, group("discharge_order"))
    # With no Encounter to refer to, our own draft has nothing that dates it.
    return [order for order in orders if case.visit.holds(order) or (order.time == UNDATED and not case.visit.id)]


def _undecided(round: Round, pathways: Sequence[Pathway], shown: Sequence[Assessment]) -> tuple[str, ...]:
    """Where a card has not said already that the chart is incomplete."""
    case = round.case
    if any(INCOMPLETE_CHART.code in assessment.blockers for assessment in shown):
        return ()
    speaking = {assessment.pathway for assessment in shown}
    switched_on = [pathway for pathway in pathways if pathway.id not in case.options.disabled_pathways]
    if case.moment.occasion == "orders":
        return undecided(case, [pathway for pathway in switched_on if pathway.id not in speaking])
    return undecided(case, [pathway for pathway in switched_on if pathway.scope != "standing"])
