"""Would an order that is being signed harm this patient? Three drugs, and cardioversion by the CAEP criteria."""

from collections.abc import Iterator

from msgspec.structs import replace

from mappers.facts import DAY, HOUR, UNDATED, Drug, Fact
from pathways import concepts, harms
from pathways.assessment import NOTHING_AGAINST_THE_ORDER, Assessment, Evidence, Reason
from pathways.concepts import ANTICOAGULANTS, group
from pathways.engine.pathway import Pathway
from pathways.engine.workup import Workup
from pathways.options import PathwayOptions
from pathways.record import acute_illness
from pathways.record.atrial_clots import clear_echo, clots_in_the_heart
from pathways.record.case import Case
from pathways.record.heart import PROSTHETIC_VALVE, active_af
from pathways.record.medicines import is_full_course, on_hold, perhaps_taken, taken_at_home
from pathways.record.orders import being_signed
from pathways.record.picking import of_kind
from pathways.record.statements import pattern
from pathways.sources import (
    ABSENT,
    CONDITIONS,
    DRUG_LISTS,
    REPORTS,
    diagnosed,
    ever,
    in_visit,
    observed,
    shown_by,
    source,
)
from riskmodels.catalog.af_cardioversion import ANTICOAGULATED, CLEAR_ECHO, MODEL, ONSET, PRIOR_STROKE, VALVE_DISEASE
from riskmodels.inputs import as_span

CARDIOVERSION, CLOT = "cardioversion", "clot"
CONVERTING_DRUGS = group("cardioverting_drug")
LASTING_AF = group("af_persistent", "af_longstanding_or_permanent", "af_chronic_unspecified")
VALVES = (
    concepts.VALVE_DISEASE | PROSTHETIC_VALVE | group("valve_surgery_status", "valve_surgery", "transcatheter_valve")
)
THREE_WEEKS = 21 * DAY
THERAPEUTIC_INR = 2
# An order's name may be all that tells how it is given.
BY_VEIN = pattern(r"iv(pb?)?\b | intravenous | infusion | injection | bolus")
ONCE = pattern(r"(once | x_?1\b | one_time | single_dose) (?!_?(daily|a_day|per_day|every|nightly|tab|cap))")


def _cardioversions(case: Case) -> list[Fact]:
    """A drug converts AF with the same risk of stroke as a shock. Daily flecainide is no cardioversion."""
    drugs = [drug for drug in of_kind(case.chart.signing_drugs, CONVERTING_DRUGS) if _is_a_converting_dose(drug)]
    return [*of_kind(being_signed(case), concepts.CARDIOVERSION), *drugs]


def _is_a_converting_dose(drug: Drug) -> bool:
    is_single = (drug.once or ONCE.search(drug.label)) and not drug.as_needed
    return bool(drug.intravenous or BY_VEIN.search(drug.label) or drug.is_a("ibutilide") or is_single)


def _planned_for(case: Case) -> float:
    orders = (order for order in of_kind(case.chart.orders, concepts.CARDIOVERSION) if order.status == "signing")
    return max(case.now, min((order.due for order in orders), default=UNDATED))


@source(*DRUG_LISTS, observed("inr", look_back=THREE_WEEKS))
def anticoagulated(case: Case) -> Evidence | None:
    """A list cannot show missed doses. A later date on it may be a renewal, so that leaves it open."""
    taken = [drug for drug in taken_at_home(case, ANTICOAGULANTS) if is_full_course(case, drug)]
    if not taken:
        return ABSENT if case.chart.drugs_received and not perhaps_taken(case, ANTICOAGULANTS) else None
    cutoff = _planned_for(case) - THREE_WEEKS
    long_enough = [drug for drug in taken if UNDATED < max(drug.until, drug.begins) <= cutoff]
    if of_kind(long_enough, group("vitamin_k_antagonist")):
        inrs = case.results.history("inr", THREE_WEEKS)
        if not inrs or not all(inr.amount and inr.amount.low >= THERAPEUTIC_INR for inr in inrs):
            return None
    return shown_by(long_enough, origin="derived")


@source(CONDITIONS)
def hours_since_onset(case: Case) -> Evidence | None:
    """Only a time of day from before the visit is an onset. A later one is merely when the diagnosis was entered."""
    diagnoses = active_af(case)
    timed = [d for d in of_kind(case.diagnoses.of_visit, concepts.AF) if d.has_onset and d.time == d.until]
    earliest = min(timed, key=lambda diagnosis: diagnosis.time, default=None)
    if earliest is None or earliest.time >= case.visit.start or of_kind(diagnoses, LASTING_AF):
        return None
    return shown_by([earliest], (_planned_for(case) - earliest.time) / HOUR, "derived")


@source(REPORTS)
def no_clot_on_echo(case: Case) -> Evidence | None:
    echo = clear_echo(case, _planned_for(case))
    return shown_by([echo.entry], origin="derived") if echo else None


@source(CONDITIONS)
def shock(case: Case) -> Evidence | None:
    return shown_by(of_kind(case.diagnoses.new_in_visit, concepts.ARREST | group("cardiogenic_shock")))


@source(CONDITIONS, REPORTS)
def stemi(case: Case) -> Evidence | None:
    return shown_by(acute_illness.stemi(case))


@source(CONDITIONS, REPORTS)
def pulmonary_edema(case: Case) -> Evidence | None:
    return shown_by(acute_illness.pulmonary_edema(case))


def _unsafe_cardioversion(workup: Workup) -> Reason | None:
    case = workup.case
    if not _cardioversions(case) or not active_af(case) or acute_illness.is_in_another_tachycardia(case):
        return None
    if of_kind([*case.diagnoses.of_visit, *case.studies.tracings], concepts.VENTRICULAR_ARRHYTHMIA):
        return None
    verdict = workup.result(MODEL.id).outputs["result"]
    # An unstable patient's shock must not wait for a warning.
    if verdict == "not_applicable":
        return None
    if clots_in_the_heart(case):
        return Reason("a clot in the heart is charted or suspected", CLOT)
    return None if verdict == "criteria_met" else Reason(_why_not_met(workup), CARDIOVERSION)


def _why_not_met(workup: Workup) -> str:
    is_absent = workup.value(ANTICOAGULATED.name) is False
    lack = "no anticoagulant recorded" if is_absent else "3 weeks of anticoagulation not shown"
    unprotected = on_hold(workup.case) or lack
    onset = workup.value(ONSET.name)
    if found := [item.label for item in (PRIOR_STROKE, VALVE_DISEASE) if workup.value(item.name)]:
        return f"{found[0]}, and {unprotected}"
    if of_kind(active_af(workup.case), LASTING_AF):
        return f"persistent AF, and {unprotected}"
    return f"onset {f'{as_span(onset).high:.0f} hours before' if onset else 'unknown'}, and {unprotected}"


def _harms(workup: Workup) -> Iterator[Reason]:
    case = workup.case
    for harm in harms.HARMS:
        if (drugs := of_kind(case.chart.signing_drugs, harm.drugs)) and (hazard := harm.find(case)):
            yield Reason(harms.describe(harm, drugs[0], hazard), harm.key)
    if reason := _unsafe_cardioversion(workup):
        yield reason


def _age_the_answered_onset(workup: Workup) -> None:
    """The hours were counted to the time of the answer."""
    onset = workup.answers_for_scoring.current(ONSET.name)
    if onset and workup.evidence(ONSET.name) is onset:
        hours = as_span(onset.value).high + max(_planned_for(workup.case) - onset.time, 0) / HOUR
        workup.assume(ONSET.name, replace(onset, value=hours))


def why_silent(workup: Workup) -> str | None:
    _age_the_answered_onset(workup)
    return None if any(_harms(workup)) else NOTHING_AGAINST_THE_ORDER


def conclude(workup: Workup) -> Assessment:
    reasons = tuple(_harms(workup))
    shown = (MODEL.id,) if any(reason.about == CARDIOVERSION for reason in reasons) else ()
    return workup.assessment("concern", ask=(), shown=shown, reasons=reasons, warning=True)


def decides(options: PathwayOptions) -> Iterator[str]:
    yield "It gives one warning as the order is signed. It is no general check of allergies or interactions."
    yield "It warns of an AV-nodal blocker in a patient with AF who has ever shown pre-excitation."
    yield (
        "It warns of diltiazem or verapamil with a latest ejection fraction of "
        f"{options.thresholds.reduced_ejection_fraction_most:g}% or less. With none measured in the last year, "
        "one up to five years old counts, as does a diagnosis or a report of a weak left ventricle. So does acute "
        "systolic heart failure, or such a report, after a better measurement."
    )
    yield (
        "It warns of a direct anticoagulant with a mechanical valve, a prosthetic valve of unknown kind, or mitral "
        "stenosis of any degree."
    )
    yield (
        "It warns of a cardioversion of AF, by a shock or by an IV or single dose of a converting drug, unless the "
        "CAEP criteria are known to be met. It does not if the latest systolic pressure is under 90, if shock, an "
        "arrest, a STEMI, pulmonary edema or a ventricular arrhythmia is charted, or if the latest rhythm is SVT."
    )


PATHWAY = Pathway(
    id="harmful-orders",
    title="Orders that would harm",
    subject="order safety",
    rank=5,
    scope="acute",
    occasions=("orders",),
    triggers=(concepts.CARDIOVERSION | CONVERTING_DRUGS).union(*(harm.drugs for harm in harms.HARMS)),
    speaks="While a drug or a cardioversion is ordered that a guideline warns against for this patient.",
    decides=decides,
    reads=(
        "Three weeks of anticoagulation need a full dose that has been listed for that long. Warfarin also needs an "
        f"INR, and every INR of those weeks must be {THERAPEUTIC_INR} or more. A list cannot show missed doses.",
        "The onset is the time of day on this visit's diagnosis of AF, if that is before the visit began. Persistent "
        "AF has none.",
        "A transesophageal echo is clear if its final report, of the 48 hours before the cardioversion, denies a "
        "clot in the appendage and voices no doubt. A clot in the heart within 90 days is warned of until then.",
    ),
    models=(MODEL.id,),
    sources={
        ANTICOAGULATED.name: anticoagulated,
        PRIOR_STROKE.name: diagnosed(concepts.EVER_ISCHEMIC_STROKE),
        VALVE_DISEASE.name: ever(VALVES),
        ONSET.name: hours_since_onset,
        CLEAR_ECHO.name: no_clot_on_echo,
        "systolic_bp": in_visit("systolic_bp"),
        "signs_of_shock": shock,
        "cardiac_ischemia": stemi,
        "pulmonary_edema": pulmonary_edema,
    },
    also_needs=harms.NEEDS,
    why_silent=why_silent,
    conclude=conclude,
)
