"""The gate on a chart that did not arrive whole, or that we could not read."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from mappers.chart import Chart
from mappers.facts import FARTHEST_ZONE, LONGEST_DAY, UNDATED, YEAR, Damage, Fact, Reading
from mappers.records import Supply
from mappers.units import MEASURES
from pathways.assessment import Finding
from pathways.concepts import OXYGEN_MEASURES, TROPONINS
from pathways.engine.gate import Gate
from pathways.engine.workup import Workup
from pathways.gates.limits import MUST_BE_READ, WITH_A_BASELINE, topic
from pathways.phrases import some_of
from pathways.questions import STILL_IN_VISIT, WORKUP_REVIEWED
from pathways.record.case import Case
from pathways.record.flags import is_negative, is_positive
from pathways.record.other_visits import of_unknown_kind
from pathways.record.picking import latest
from pathways.record.results import standing
from pathways.record.visit import LEAD_IN

KIND_NAMES = {
    "Patient": "patient details",
    "Encounter": "visits",
    "Condition": "diagnoses",
    "Observation": "vital signs and results",
    "surveys": "nursing scores",
    "Medication": "drug details",
    "MedicationStatement": "reported drugs",
    "MedicationRequest": "drug orders",
    "MedicationAdministration": "doses given",
    "Procedure": "procedures",
    "ServiceRequest": "orders",
    "DiagnosticReport": "reports",
    "QuestionnaireResponse": "saved answers",
}
UNKNOWN_VISIT = "cannot tell whether this is an emergency visit"
NO_ZONE = "and this site has set no TIME_ZONE"
ESSENTIAL = ("Condition", "Observation")
# An entry of these types matters to a gate however old it is.
TIMELESS = frozenset(
    {
        "Condition",
        "MedicationStatement",
        "MedicationRequest",
        "Procedure",
        "Encounter",
        "DiagnosticReport",
        "ServiceRequest",
    }
)
# One of these that has no date is history.
HISTORY = frozenset({"Condition", "MedicationStatement", "Procedure"})
NEEDED = MUST_BE_READ | OXYGEN_MEASURES | TROPONINS


def is_reported(kind: str, supply: Supply) -> bool:
    """Whether `missing_lists` names it."""
    return supply is Supply.FAILED or (supply is Supply.NOT_SUPPLIED and kind in ESSENTIAL)


def missing_lists(chart: Chart) -> Iterator[str]:
    supply = chart.supply
    failed = [name for kind, name in KIND_NAMES.items() if supply[kind] is Supply.FAILED]
    if chart.merged:
        yield "this record was merged into another"
    elif failed:
        yield f"could not get all {some_of(failed)} from the EHR"
    if absent := [KIND_NAMES[kind] for kind in ESSENTIAL if supply[kind] is Supply.NOT_SUPPLIED]:
        yield f"the EHR did not send all {some_of(absent, last=' or ')}"


def damage_that_matters(case: Case) -> list[Damage]:
    return [damage for damage in case.chart.damage if _matters(case, damage)]


def _matters(case: Case, damage: Damage) -> bool:
    # A modifier leaves an entry readable, so we can tell when it is history or has not yet happened.
    if damage.modifier is not None and (damage.kind in HISTORY if damage.time == UNDATED else not case.known([damage])):
        return False
    hides_what_it_was = damage.kind in TIMELESS and not damage.classified
    return damage.time == UNDATED or case.visit.holds(damage, LEAD_IN) or hides_what_it_was


def describe_damage(damage: list[Damage]) -> str:
    sources = list(dict.fromkeys(entry.source for entry in damage))
    others = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
    if all(entry.modifier is not None for entry in damage):
        return f"a modifier that we do not know ({(damage[0].modifier or '')[:120]}) is on {sources[0]}{others}"
    return f"{sources[0]}{others} in the chart could not be read"


def is_unreadable(reading: Reading) -> bool:
    said = reading.finding.concepts if reading.finding else frozenset()
    qualitative = reading.measure == "d_dimer" and (is_negative(reading) or is_positive(reading))
    return reading.unreadable and reading.measure in NEEDED and not qualitative and "room_air" not in said


def quoted(reading: Reading) -> str:
    return f"{MEASURES[reading.measure].label} “{reading.quoted[:40]}”"


def unreadable_results(case: Case, findings: Iterable[Finding]) -> list[str]:
    """Those that no finding quotes, since a readable one has followed."""
    said = {finding.about for finding in findings}
    return list(dict.fromkeys(quoted(r) for r in case.results.unreadable if is_unreadable(r) and topic(r) not in said))


def incomplete_chart(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    yield from map(Finding, missing_lists(case.chart))
    if damage := damage_that_matters(case):
        yield Finding(describe_damage(damage), source=damage[0].source)
    for series in case.results.by_test if case.results.unreadable else ():
        if (unreadable := list(filter(is_unreadable, standing(series)))) and not case.results.is_rechecked(series[-1]):
            yield from _cannot_read(workup, unreadable[0])
    if workup.evidence("age_years") is None:
        yield Finding("the birth date does not show an adult's age", settled_by=("age_years",))
    for item in workup.answers_for_scoring.unreadable:
        yield Finding(f"cannot read the answer on {item.label}", settled_by=(item.name,))
    if not workup.is_cleared(WORKUP_REVIEWED.name, case.visit.start):
        for what, source in _unreadable_baselines(case):
            yield Finding(f"cannot read {what} to compare with", source=source, settled_by=(WORKUP_REVIEWED.name,))


def unclear_visit(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    for encounter in of_unknown_kind(case)[:1]:
        other = f"another {'planned' if encounter.planned else 'open'} visit, of unknown kind, may be an admission"
        yield Finding(UNKNOWN_VISIT if encounter.id == case.visit.id else other, source=encounter.source)
    if case.visit.may_be_over and not workup.is_cleared(STILL_IN_VISIT.name, case.visit.start):
        yield Finding("the chart shows this visit as finished", settled_by=(STILL_IN_VISIT.name,))


def unclear_times(workup: Workup) -> Iterator[Finding]:
    case, chart, visit = workup.case, workup.case.chart, workup.case.visit
    # Times that all lack a zone are still in order, so they are in doubt only beside a clock or a time that has one.
    if chart.has_zoned_times or case.moment.time is not None:
        earliest, newest = visit.since(LEAD_IN) - FARTHEST_ZONE, case.now + FARTHEST_ZONE
        if any(earliest <= time <= newest for time in chart.zoneless_times):
            yield Finding(f"times in the chart have no zone, {NO_ZONE}")
    for entry in _perhaps_of_visit(case)[:1]:
        text = f"“{entry.label[:40] or 'an entry'}” is dated only to a day that may reach into this visit, {NO_ZONE}"
        yield Finding(text, source=entry.source)


def _perhaps_of_visit(case: Case) -> list[Fact]:
    """What has only a date, and no gate reads. Laboratory results and diagnoses are read from a day earlier anyway."""
    visit = case.visit
    before = case.chart.observations.between(visit.start - FARTHEST_ZONE, visit.start)
    by_vein = (drug for drug in case.drugs if drug.ordered and (drug.intravenous or drug.infused))
    entries: list[Fact] = [*case.doses, *case.orders, *case.procedures, *case.reports, *by_vein]
    entries += [reading for reading in before if not reading.laboratory]
    return [
        entry
        for entry in entries
        if entry.until < visit.start <= entry.until + entry.zone_doubt
        and entry.until - entry.time <= LONGEST_DAY
        and not entry.encounter
    ]


def _cannot_read(workup: Workup, reading: Reading) -> Iterator[Finding]:
    """A name may have misled us, as with "BP cuff: large", so the clinician can say that they have looked."""
    finding = Finding(f"cannot read {quoted(reading)}", source=reading.source, about=topic(reading))
    if not reading.by_name or reading.measure in TROPONINS:
        yield finding
    elif not workup.is_cleared(WORKUP_REVIEWED.name, reading.charted):
        yield replace(finding, settled_by=(WORKUP_REVIEWED.name,))


def _unreadable_baselines(case: Case) -> Iterator[tuple[str, str]]:
    """An old result can hide a fall in hemoglobin or a rise in creatinine."""
    for measure in WITH_A_BASELINE:
        for current in latest(case.results.for_scoring(measure))[:1]:
            for earlier in [reading for reading in case.results.baseline(current) if reading.unreadable][:1]:
                yield f"the earlier {quoted(earlier)}", earlier.source
    lost = (damage for damage in case.chart.damage if damage.kind == "Observation" and not damage.classified)
    if earlier_results := [d for d in lost if case.within(d, YEAR) and not case.visit.holds(d, LEAD_IN)]:
        yield "an earlier result", earlier_results[0].source


INCOMPLETE_CHART = Gate(
    code="incomplete-chart",
    title="Chart complete",
    rules=(
        "A query failed, diagnoses or observations were not sent, or the record was merged into another.",
        "A damaged entry may matter.",
        "A test that has a limit cannot be read, and no readable result has followed.",
        "The birth date does not show an adult.",
        "A visit of unknown kind is open, or planned within a day.",
        "The visit is charted as finished, though it seems to be going on.",
        "An entry of this visit bears a modifier extension that we do not know.",
        "No `TIME_ZONE` is set, and a time of this visit has no zone, or a date may or may not fall within it.",
    ),
    checks=(incomplete_chart, unclear_visit, unclear_times),
    questions=(WORKUP_REVIEWED, STILL_IN_VISIT),
    pressing=True,
)
