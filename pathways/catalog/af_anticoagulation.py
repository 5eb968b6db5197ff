"""Does this patient with AF lack an anticoagulant? CHA2DS2-VASc beside HAS-BLED, and a prescription."""

from collections.abc import Iterator, Sequence

from mappers.facts import DAY, YEAR, Drug, Fact, Reading
from mappers.records import Supply
from pathways import concepts, prescribing
from pathways.assessment import Assessment, Evidence, Reason
from pathways.concepts import ANTICOAGULANTS, group
from pathways.engine.pathway import Pathway
from pathways.engine.workup import Workup
from pathways.history import SHARED_SOURCES, in_hospice
from pathways.options import PathwayOptions
from pathways.phrases import stated
from pathways.prescribing.in_words import prescribing_in_words
from pathways.record.case import Case
from pathways.record.heart import active_af
from pathways.record.medicines import (
    is_full_course,
    on_hold,
    ordered_in_visit,
    perhaps_taken,
    stopped_since,
    taken_at_home,
)
from pathways.record.picking import of_kind
from pathways.sources import (
    CONDITIONS,
    DRUG_LISTS,
    PROCEDURES,
    Source,
    any_of,
    diagnosed,
    newest_readable,
    observed,
    shown_by,
    source,
    taking,
)
from riskmodels.catalog.af_checklist import ANTICOAGULATION_ADDRESSED
from riskmodels.inputs import as_span
from riskmodels.vocabulary.patient import WEIGHT

ORAL = group("oral_anticoagulant")
# The sex point aside: 2 in men, 3 in women.
INDICATED_FROM = 2
EVENTS = concepts.MAJOR_BLEED | concepts.STROKE | concepts.ARREST
WHATEVER_THE_SCORE = {
    "mitral stenosis": group("mitral_stenosis"),
    "mechanical valve": group("mechanical_valve"),
    "hypertrophic cardiomyopathy": group("hypertrophic_cardiomyopathy"),
}
LOW_DOSE = "prophylactic_dose"  # the key of the reason that names one
ON_HOLD = "on_hold"
CLOSURE = group("laa_occlusion")
CLOTTING_VALVES = group("mitral_stenosis", "mechanical_valve")
UNCONTROLLED_SYSTOLIC = 160
ABNORMAL_CREATININE = 2.26
REDUCED_EJECTION_FRACTION = 40


def is_protected(case: Case) -> bool:
    """A dose of heparin in the visit does not count, nor a ward's prophylaxis."""
    orders = [
        order
        for order in ordered_in_visit(case, ANTICOAGULANTS)
        if order.status == "taken" and is_full_course(case, order)
    ]
    in_hospital = case.visit.acute or case.visit.inpatient
    coded = [
        d
        for d in case.diagnoses.ever(group("long_term_anticoagulant"))
        if case.diagnoses.is_active(d) and not d.suspected
    ]
    # The code for long-term use says nothing of the dose, so a listed drug has the last word.
    coded = [] if taken_at_home(case, ANTICOAGULANTS) else coded
    return bool(
        any(is_full_course(case, drug) for drug in taken_at_home(case, ANTICOAGULANTS))
        or any(order.is_a("oral_anticoagulant") or order.for_home or not in_hospital for order in orders)
        or any(not stopped_since(case, ORAL, diagnosis) for diagnosis in coded)
        or _appendage_is_closed(case)
    )


def low_doses(case: Case) -> list[Drug]:
    """They do not protect, but whoever starts an anticoagulant must know to stop them."""
    orders = (order for order in ordered_in_visit(case, ANTICOAGULANTS) if order.status == "taken")
    drugs = (*taken_at_home(case, ANTICOAGULANTS), *perhaps_taken(case, ANTICOAGULANTS), *orders)
    return [drug for drug in drugs if drug.prophylactic]


def _appendage_is_closed(case: Case) -> bool:
    """It is no protection from clots that form on a valve."""
    done = any(p.status == "done" and not p.suspected for p in of_kind(case.procedures, CLOSURE))
    listed = any(not diagnosis.suspected for diagnosis in case.diagnoses.ever(CLOSURE))
    return (done or listed) and not case.diagnoses.ever(CLOTTING_VALVES)


def _may_be_protected(case: Case) -> bool:
    """Too doubtful to clear the gate, but enough to make "none recorded" untrue."""
    done = [procedure for procedure in case.procedures if procedure.status == "done"]
    return bool(
        not case.chart.drugs_received
        or case.chart.supply["Procedure"] is Supply.FAILED
        or any(not drug.prophylactic for drug in perhaps_taken(case, ANTICOAGULANTS))
        or (of_kind([*case.diagnoses.listed, *done], CLOSURE) and not case.diagnoses.ever(CLOTTING_VALVES))
        or any(case.within(dose, 2 * DAY) for dose in of_kind(case.doses, ORAL))
        or any(
            order.status != "stopped" and case.within(order, 2 * DAY)
            for order in of_kind(case.drugs, ORAL)
            if order.ordered and not order.prophylactic
        )
    )


def indications(case: Case, *, suspected_too: bool) -> list[str]:
    found = [
        name
        for name, kinds in WHATEVER_THE_SCORE.items()
        if of_kind(case.procedures, kinds)
        or any(suspected_too or not d.suspected for d in case.diagnoses.active(kinds))
    ]
    lately = case.limits.after_cardioversion_days * DAY
    shocks: list[Fact] = [p for p in of_kind(case.procedures, concepts.CARDIOVERSION) if case.within(p, lately)]
    shocks += [
        dose for dose in of_kind(case.doses, group("cardioverting_drug")) if dose.intravenous and case.visit.holds(dose)
    ]
    return [*found, f"cardioversion in the last {case.limits.after_cardioversion_days:g} days"] if shocks else found


def points_but_for_sex(workup: Workup) -> tuple[float, float]:
    points = as_span(workup.result("cha2ds2-vasc", sex="male").outputs["points"])
    return points.low, points.high


def why_silent(workup: Workup) -> str | None:
    case = workup.case
    if all(diagnosis.suspected for diagnosis in active_af(case)):
        return "no active AF or flutter is charted"
    if is_protected(case):
        return "an anticoagulant or an appendage closure is charted"
    if in_hospice(case):
        return "the patient is in hospice care"
    if _may_be_protected(case):
        return "the chart leaves it open whether an anticoagulant is taken"
    days = case.limits.anticoagulation_after_event_days
    if case.diagnoses.recent(EVENTS, days * DAY):
        return f"there was a major bleed, a stroke or an arrest in the last {days:g} days"
    if workup.answers_for_scoring.says(ANTICOAGULATION_ADDRESSED.name) is True and not case.moment.best_case:
        return "a clinician answered that anticoagulation is addressed"
    if not indications(case, suspected_too=False) and points_but_for_sex(workup)[0] < INDICATED_FROM:
        return "CHA₂DS₂-VASc is under 2 (3 in women)"
    return None


def why_not_beside(case: Case, acute: Sequence[Assessment]) -> str | None:
    """In an acute visit the drug list is often half entered, and an unstable patient has other needs."""
    is_acute = case.visit.surely_acute or bool(acute and case.visit.acute)
    beside = any(assessment.pathway == "af-discharge" and assessment.band != "unstable" for assessment in acute)
    return "in an acute visit it shows only beside a stable patient's AF card" if is_acute and not beside else None


def _exceeds(measure: str, limit: float, *, inclusive: bool) -> Source:
    @source(observed(measure, look_back=YEAR))
    def read(case: Case) -> Evidence | None:
        newest = newest_readable(case, measure, YEAR)
        ends = [end for reading in newest if reading.amount for end in (reading.amount.low, reading.amount.high)]
        verdicts = {end >= limit if inclusive else end > limit for end in ends}
        return _quoting(newest, verdicts.pop()) if len(verdicts) == 1 else None

    return read


def _quoting(readings: list[Reading], value: bool) -> Evidence:
    reading = readings[-1]
    return Evidence(value, "derived", reading.source, reading.time, reading.charted, reading.quoted, stated(reading))


@source(observed("lvef", look_back=YEAR))
def weak_ventricle(case: Case) -> Evidence | None:
    newest = newest_readable(case, "lvef", YEAR)
    reduced = newest and all(r.amount and r.amount.high <= REDUCED_EJECTION_FRACTION for r in newest)
    return _quoting(newest, True) if reduced else None


@source(observed("bilirubin", "liver_enzyme", look_back=YEAR))
def abnormal_liver_tests(case: Case) -> Evidence | None:
    def above(measure: str, times: int) -> list[Reading]:
        newest = case.results.latest_in_history(measure, YEAR)
        return [r for r in newest if r.amount and r.upper_limit and r.amount.low > times * r.upper_limit]

    bilirubin = above("bilirubin", 2)
    return shown_by(bilirubin) if bilirubin and above("liver_enzyme", 3) else None


@source(CONDITIONS)
def prior_stroke(case: Case) -> Evidence | None:
    """Some history codes stand for a stroke or a TIA, and a TIA does not count here."""
    certain = diagnosed(concepts.STROKE | group("stroke_history")).read(case)
    either = of_kind(case.diagnoses.listed, group("stroke_tia_history"))
    return None if either and not (certain and certain.value) else certain


@source(*DRUG_LISTS, CONDITIONS)
def labile_inr(case: Case) -> Evidence | None:
    on_warfarin = taking(group("vitamin_k_antagonist")).read(case)
    return on_warfarin if on_warfarin and not on_warfarin.value else None


def conclude(workup: Workup) -> Assessment:
    ask = [name for result in workup.results.values() for name in result.unknown]
    reasons = tuple(map(Reason, indications(workup.case, suspected_too=False)))
    for drug in low_doses(workup.case)[:1]:
        reasons += (Reason(f"“{drug.label[:60] or 'an anticoagulant'}” is listed at a prophylactic dose", LOW_DOSE),)
    if held := on_hold(workup.case):
        reasons += (Reason(held, ON_HOLD),)
    advice = prescribing.prescribe(workup)
    if advice.doses and WEIGHT.name not in advice.measured:
        ask.insert(0, WEIGHT.name)
    return workup.assessment("raised", ask=[*ask, ANTICOAGULATION_ADDRESSED.name], reasons=reasons, prescribing=advice)


def decides(options: PathwayOptions) -> Iterator[str]:
    limits = options.thresholds
    yield (
        f"AF calls for an anticoagulant if CHA₂DS₂-VASc is {INDICATED_FROM} or more without the point for sex. So it "
        f"does, whatever the score, with any of these: {', '.join(WHATEVER_THE_SCORE)}, or a cardioversion in the last "
        f"{limits.after_cardioversion_days:g} days. HAS-BLED is shown, and decides nothing."
    )
    yield (
        "The patient is protected by a full dose of an oral anticoagulant or of low-molecular-weight heparin at home, "
        "by a signed order for one, or by a code for long-term use. Heparin for the visit and a prophylactic dose do "
        "not count. An appendage closure does, except with mitral stenosis or a mechanical valve."
    )
    yield (
        "The card is silent where the chart leaves it open whether one is taken, in hospice care, for "
        f"{limits.anticoagulation_after_event_days:g} days after a major bleed, a stroke or an arrest, and once a "
        "clinician answers that anticoagulation is addressed. In an acute visit it shows only beside the AF card of "
        "a stable patient."
    )
    yield from prescribing_in_words(options)


PATHWAY = Pathway(
    id="af-anticoagulation",
    title="AF: stroke prevention",
    subject="anticoagulation",
    rank=40,
    scope="standing",
    occasions=("view",),
    triggers=concepts.AF,
    speaks="In any setting, for active AF or flutter that calls for an anticoagulant, where none is recorded.",
    decides=decides,
    reads=(
        f"A latest ejection fraction of {REDUCED_EJECTION_FRACTION}% or less counts as heart failure.",
        "Each measurement in a score is the latest within a year.",
    ),
    other_models=("doac-dose",),
    models=("cha2ds2-vasc", "has-bled"),
    sources={
        "heart_failure": any_of(SHARED_SOURCES["heart_failure"], or_else=[weak_ventricle]),
        "stroke_tia_thromboembolism": diagnosed(concepts.EVER_ISCHEMIC_STROKE | group("systemic_embolism")),
        "vascular_disease": diagnosed(
            concepts.EVER_INFARCTION | group("peripheral_arterial_disease", "aortic_atherosclerosis")
        ),
        "uncontrolled_hypertension": _exceeds("systolic_bp", UNCONTROLLED_SYSTOLIC, inclusive=False),
        "abnormal_renal_function": any_of(
            _exceeds("creatinine", ABNORMAL_CREATININE, inclusive=True),
            or_else=[diagnosed(group("dialysis", "kidney_transplant"))],
        ),
        "abnormal_liver_function": any_of(
            diagnosed(group("cirrhosis", "chronic_liver_disease")), or_else=[abnormal_liver_tests]
        ),
        "prior_stroke": prior_stroke,
        "bleeding_history": any_of(
            diagnosed(concepts.MAJOR_BLEED), diagnosed(group("anemia", "bleeding_disorder"), active=True)
        ),
        "labile_inr": labile_inr,
        "antiplatelet_or_nsaid": any_of(
            taking(group("aspirin", "p2y12_inhibitor", "nsaid")),
            or_else=[diagnosed(group("long_term_antiplatelet"), active=True)],
        ),
        "alcohol_excess": diagnosed(group("alcohol_excess"), active=True),
        WEIGHT.name: prescribing.results.weight,
    },
    questions=(ANTICOAGULATION_ADDRESSED, WEIGHT),
    also_needs=(PROCEDURES, *prescribing.NEEDS),
    reads_other_forms=True,
    why_not_beside=why_not_beside,
    why_silent=why_silent,
    conclude=conclude,
)
