"""Can this patient go home after a faint? The Canadian Syncope Risk Score."""

from collections.abc import Iterator

from msgspec.structs import replace

from mappers.facts import Fact
from pathways import concepts
from pathways.assessment import Assessment, Evidence, Finding, Reason
from pathways.concepts import group
from pathways.engine.pathway import Pathway
from pathways.engine.workup import Workup
from pathways.gates.angina import coronary_drugs
from pathways.gates.limits import topic
from pathways.gates.notable import history_of, notable
from pathways.gates.standard import STANDARD_GATES
from pathways.options import PathwayOptions
from pathways.phrases import stated
from pathways.questions import ECG_REASSURING, FINDINGS_EXPLAINED
from pathways.record import troponins
from pathways.record.case import Case
from pathways.record.picking import of_kind
from pathways.record.pregnancy import may_be_pregnant_untested
from pathways.sources import CONDITIONS, Source, any_of, ever, highest, if_ecg_is_normal, in_visit, lowest, shown_by
from riskmodels.catalog.canadian_syncope import DIAGNOSIS, NEVER_LOW_RISK, RAISED_TROPONIN
from riskmodels.inputs import Span, as_span
from riskmodels.vocabulary.patient import AGE

SCORE = "canadian-syncope"
LOW_RISK_POINTS = 0
SYNCOPE = group("syncope")
HEART_DISEASE = concepts.CORONARY.union(
    concepts.HEART_FAILURE,
    concepts.VALVE_DISEASE,
    concepts.AF,
    concepts.VENTRICULAR_ARRHYTHMIA,
    group("cardiomyopathy", "nonischemic_cardiomyopathy", "hypertrophic_cardiomyopathy", "congenital_heart_disease"),
    group("cardiac_device", "icd_in_place", "icd_implantation", "pacemaker_implantation", "valve_surgery_status"),
    group("arrhythmia_history", "af_history", "heart_block", "long_qt", "mechanical_valve", "cardiac_ablation"),
)
NORMAL_INTERVALS = {"qrs_duration_ms": Span(60, 119), "qtc_ms": Span(330, 480)}
RED_FLAGS = {
    "heart disease": HEART_DISEASE,
    "an earlier cardiac arrest": concepts.ARREST | group("cardiac_arrest_history"),
    "sudden death in the family": group("family_sudden_death"),
}


def why_silent(workup: Workup) -> str | None:
    case = workup.case
    if not case.visit.acute:
        return "no emergency or observation visit is open"
    return None if of_kind(case.diagnoses.new_in_visit, SYNCOPE) else "no syncope is charted in this visit"


def on_ecg(measured: Source, if_normal: Span) -> Source:
    """A printed or charted value wins over what the word "normal" implies."""
    implied = if_ecg_is_normal(if_normal)
    return Source(lambda case: measured.read(case) or implied.read(case), implied.needs)


def _other_rhythm(case: Case) -> Evidence | None:
    return shown_by(of_kind(case.studies.tracings, concepts.AF | concepts.VENTRICULAR_ARRHYTHMIA))


def red_flags(workup: Workup) -> Iterator[Finding]:
    """A vasovagal story can cancel the points for these, but a faint beside one may be the heart's."""
    case = workup.case
    for name, kinds in RED_FLAGS.items():
        entries: list[Fact] = [*case.diagnoses.ever(kinds), *of_kind(case.procedures, kinds)]
        if entries:
            yield history_of(name, entries)
    if (typed := workup.evidence("heart_disease_history")) and typed.value and typed.origin == "answered":
        yield Finding("heart disease, as entered", settled_by=(FINDINGS_EXPLAINED.name,), since=typed.time)
    yield from coronary_drugs(case)
    limit = case.limits.syncope_qtc_over
    for qtc in [r for r in case.results.for_blocking("qtc") if r.amount and r.amount.high > limit][-1:]:
        yield notable(case, qtc, f"{stated(qtc)} beside the faint (over {limit:g})", about=topic(qtc))
    for symptom in of_kind(case.diagnoses.of_visit, group("palpitations"))[:1]:
        yield notable(case, symptom, "palpitations beside the faint")
    since = case.visit.start
    if may_be_pregnant_untested(case):
        yield Finding("no pregnancy test in this visit", settled_by=(FINDINGS_EXPLAINED.name,), since=since)
    if not case.studies.has_ecg:
        yield Finding("no ECG is charted", settled_by=(ECG_REASSURING.name,), since=since)


def _take_the_ecg_as_read(workup: Workup) -> None:
    """The answer denies a block and a long QT, but says nothing of the axis."""
    if (read := workup.evidence(ECG_REASSURING.name)) and read.value:
        for name, span in NORMAL_INTERVALS.items():
            if not workup.evidence(name):
                workup.assume(name, replace(read, value=span, origin="derived", note="ECG reassuring"))


def conclude(workup: Workup) -> Assessment:
    _take_the_ecg_as_read(workup)
    result, values = workup.results[SCORE], workup.values(workup.models[SCORE])
    points = as_span(result.outputs["points"])
    against = tuple(
        Reason(sign.text, is_illness=sign.input is DIAGNOSIS) for sign in NEVER_LOW_RISK if sign.holds(values)
    )
    if against or points.low > LOW_RISK_POINTS:
        return workup.assessment("raised", ask=(), reasons=against)
    # An absent troponin counts its points, and bars nothing.
    undecided = [
        sign.input.name for sign in NEVER_LOW_RISK if sign is not RAISED_TROPONIN and sign.holds(values) is None
    ]
    if points.high <= LOW_RISK_POINTS and not undecided:
        return workup.assessment("low", ask=())
    wanted = {*undecided, *(result.open if points.high > LOW_RISK_POINTS else ())} - {RAISED_TROPONIN.input.name}
    ask = [name for name in (*undecided, "vasovagal_predisposition", *result.open) if name in wanted]
    if not workup.case.studies.has_ecg:
        ask = [ECG_REASSURING.name] * (not workup.evidence(ECG_REASSURING.name)) + ask
    is_untested = not ask and not troponins.serial_troponins(workup.case)
    reasons = (Reason("a normal troponin would make it low risk"),) if is_untested else ()
    return workup.assessment("indeterminate", ask=ask, reasons=reasons)


def decides(_: PathwayOptions) -> Iterator[str]:
    yield f"Discharge can be suggested if the Canadian Syncope Risk Score is {LOW_RISK_POINTS} or less at worst."
    signs = "; ".join(sign.text for sign in NEVER_LOW_RISK)
    yield f"Whatever the score, it is never suggested with any of these, which is our own rule: {signs}."
    yield "No troponin is required. Without one, the worst case counts the points of a raised one."


PATHWAY = Pathway(
    id="syncope",
    title="Syncope: 30-day risk and discharge",
    subject="syncope",
    rank=35,
    scope="discharge",
    occasions=("view", "discharge"),
    triggers=SYNCOPE,
    speaks="In an acute visit for a faint or a near faint.",
    decides=decides,
    reads=(
        "The pressures are the lowest and highest of the whole visit. The QRS duration and the QTc are the longest.",
        "Where an ECG is plainly normal and gives no values, its axis, QRS duration and QTc count as normal.",
        "The answer that the ECG is reassuring stands in for a missing QRS duration and QTc, but not for the axis.",
    ),
    models=(SCORE,),
    sources={
        "heart_disease_history": any_of(ever(HEART_DISEASE), or_else=[Source(_other_rhythm, (CONDITIONS,))]),
        "lowest_systolic_bp": lowest("systolic_bp"),
        "highest_systolic_bp": highest("systolic_bp"),
        "troponin_ratio": troponins.ratio(troponins.ANY_TIME),
        "qrs_axis_degrees": on_ecg(in_visit("qrs_axis"), Span(-30, 100)),
        "qrs_duration_ms": on_ecg(highest("qrs_duration"), NORMAL_INTERVALS["qrs_duration_ms"]),
        "qtc_ms": on_ecg(highest("qtc"), NORMAL_INTERVALS["qtc_ms"]),
    },
    gates=STANDARD_GATES,
    questions=(AGE,),  # the score has no use for it, but only an adult is sent home
    notable=red_flags,
    notable_rules=(
        f"In the history: {', '.join(RED_FLAGS)}, or a nitrate or a P2Y12 inhibitor at home.",
        "In this visit: palpitations, a borderline QTc, no ECG, or no pregnancy test in a woman who is young enough "
        "to need one and has had no hysterectomy.",
    ),
    confirms=(
        "that the faint was within 24 hours, under 5 minutes, not on exertion or lying down, and is fully over; that "
        "there was no seizure, head injury, major trauma, intoxication or language barrier; and that follow-up is "
        "arranged"
    ),
    explains=SYNCOPE,
    assesses=SYNCOPE,
    favorable={"syncope_diagnosis": "vasovagal", "vasovagal_predisposition": True},
    why_silent=why_silent,
    conclude=conclude,
)
