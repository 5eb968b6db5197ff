"""Can this patient with chest pain go home? The troponins and HEART decide; the other scores inform."""

from collections.abc import Iterator

from msgspec.structs import replace

from pathways import concepts, risk_factors
from pathways.assessment import Assessment, Evidence, Reason
from pathways.concepts import group
from pathways.engine.pathway import Pathway
from pathways.engine.workup import Workup
from pathways.gates import vital_signs
from pathways.gates.angina import signs_of_angina
from pathways.gates.limits import findings_at
from pathways.gates.standard import STANDARD_GATES
from pathways.gates.troponin import troponin
from pathways.options import PathwayOptions
from pathways.questions import ECG_REASSURING, ISCHEMIC_ANSWERS, USUALLY_CONFIRMED
from pathways.record import troponins
from pathways.record.case import Case
from pathways.record.picking import of_kind
from pathways.sources import (
    Source,
    if_ecg_is_normal,
    shown_by,
    source,
)
from pathways.troponin_protocols import ONSET, Progress, due_under, progress, protocol, protocols_in_words
from riskmodels.inputs import Span, Value, as_span

ALWAYS_SCORED = ("heart-pathway", "heart", "edacs-adp", "edacs", "timi", "acs-logistic")
YOUNGEST = 21
LOW_HEART_SCORE = 3
IMPLIED = {"current_smoker": "current_or_recent_smoker", "coronary_stenosis_50": "known_cad"}
LESS_THAN_TYPICAL = ("slightly_suspicious", "moderately_suspicious")
NO_ST_DEVIATION = frozenset({"normal", "nonspecific_repolarization"})
FIRST_ASKED = ("heart_history", ONSET)
ON_THE_ECG = ("heart_ecg", "new_ischemic_ecg")
# A named rule may want these, but a sample is drawn and not asked for.
SAMPLES = troponins.SOURCES.keys()
NAMED_RULES = {
    "heart-pathway": "Discharge can be suggested only by the HEART Pathway, met in full. Its second troponin is drawn "
    "3 hours or more after the first.",
    "edacs-adp": "Discharge can be suggested only by EDACS-ADP, met in full. Its second troponin is drawn 2 hours or "
    "more after the first. HEART and known coronary disease then bar nothing by themselves.",
    "esc-0-1h": "Discharge can be suggested only by a rule-out of the ESC 0/1-hour algorithm, whose second troponin is "
    f"drawn 50 to 90 minutes after the first. HEART must be {LOW_HEART_SCORE} or less at worst, with no known coronary "
    "disease, no ischemia on the ECG and no change in any other sample.",
}


def why_silent(workup: Workup) -> str | None:
    case = workup.case
    if not case.visit.acute:
        return "no emergency or observation visit is open"
    if of_kind(case.diagnoses.of_visit, concepts.CHEST_PAIN - concepts.INFARCTION):
        return None
    return (
        None if of_kind(case.diagnoses.new_in_visit, concepts.INFARCTION) else "no chest pain is charted in this visit"
    )


def choose_models(workup: Workup) -> Iterator[str]:
    options = workup.case.options
    rule = protocol(workup) if options.chest_pain_rule == "auto" else options.chest_pain_rule
    beside = (*ALWAYS_SCORED, "esc-0-1h") if options.troponin_assay else ALWAYS_SCORED
    return iter(dict.fromkeys((rule, "edacs" if rule == "edacs-adp" else "heart", *beside)))


def on_ecg(kinds: frozenset[str]) -> Source:
    @source()
    def read(case: Case) -> Evidence | None:
        found = of_kind([*case.studies.tracings, *case.diagnoses.of_visit], kinds)
        return shown_by(found) or if_ecg_is_normal(False).read(case)

    return read


@source()
def elevated_markers(case: Case) -> Evidence | None:
    samples = troponins.serial_troponins(case)
    limits = [(reading, troponins.limit_of(case, reading)) for reading in samples]
    if raised := [r for r, limit in limits if r.amount and limit and r.amount.low > limit]:
        return shown_by(raised, origin="derived")
    normal = all(r.amount and limit and r.amount.high <= limit for r, limit in limits)
    return shown_by(samples, False, "derived") if normal else None


def _vital_signs(workup: Workup) -> Evidence | None:
    gates = (vital_signs.HEART_RATE, vital_signs.BLOOD_PRESSURE, vital_signs.OXYGEN, vital_signs.BREATHING)
    found = [finding for gate in (*gates, vital_signs.TEMPERATURE) for finding in findings_at(gate, workup)]
    if found := [finding for finding in found if not workup.is_explained(finding)]:
        return Evidence(True, "derived", found[0].source, note=found[0].text)
    return (
        None if any(vital_signs.stale_vitals(workup)) else Evidence(False, "derived", note="within the gates' limits")
    )


def _concerns(workup: Workup) -> Iterator[Reason]:
    def found(name: str, value: Value) -> bool:
        answer = workup.answers_for_scoring.given(name)
        return workup.value(name) == value or (answer is not None and answer.value == value)

    ischemic = [
        Reason(text, text, urgent=name == "st_elevation")
        for name, (value, text) in ISCHEMIC_ANSWERS.items()
        if found(name, value)
    ]
    yield from ischemic[:1]
    if infarctions := of_kind(workup.case.diagnoses.new_in_visit, concepts.INFARCTION):
        suspected = "suspected " if all(diagnosis.suspected for diagnosis in infarctions) else ""
        yield Reason(f"{suspected}myocardial infarction in this visit", "myocardial infarction")
    if any(result.outputs.get("result") == "rule_in" for result in workup.results.values()) and not any(
        troponin(workup)
    ):
        yield Reason("troponin in the ESC rule-in zone")
    if as_span(workup.results["acs-logistic"].outputs["risk"]).low >= workup.case.limits.infarction_risk_from:
        if workup.value("hypoperfusion"):
            yield Reason("signs of poor perfusion", "hypoperfusion")
        elif not ischemic:
            yield Reason("findings that suggest infarction")


def _against(workup: Workup) -> Iterator[Reason]:
    """What keeps the site's rule from being met, as far as is known."""
    rule = workup.case.options.chest_pain_rule
    if of_kind(workup.case.diagnoses.of_visit, group("acs_unstable_angina")):
        yield Reason("unstable angina in this visit", is_illness=True)
    elif rule != "edacs-adp" and workup.value("known_cad"):
        yield Reason("known coronary disease")
    pain = workup.answers_for_scoring.given("ongoing_or_crescendo_pain")
    if pain and pain.value:
        yield Reason("ongoing or crescendo pain", is_illness=True)
    if rule != "edacs-adp" and as_span(workup.results["heart"].outputs["points"]).low > LOW_HEART_SCORE:
        yield Reason(f"HEART over {LOW_HEART_SCORE}", "heart")
    vitals = workup.evidence("abnormal_vital_signs")
    if vitals and vitals.value and (rule == "edacs-adp" or vitals.origin == "answered"):
        yield Reason("abnormal vital signs")
    if workup.value("severe_angina_24h"):
        yield Reason("repeated angina in the last day", is_illness=True)
    if rule == "auto":
        return
    if rule == "esc-0-1h" and troponins.has_moved(workup.case):
        yield Reason("the troponin has changed")
    if workup.results[rule].outputs["result"] == "observe":
        too_coarse = any(isinstance(workup.value(name), Span) for name in ("troponin_0h_ng_l", "troponin_1h_ng_l"))
        yield Reason("troponin reported too coarsely to rule out" if too_coarse else "troponin in the observe zone")


def _fill_in(workup: Workup) -> None:
    """The inputs that follow from a setting, from the gates or from another input."""
    case = workup.case
    if assay := troponins.assay_of(case):
        shown = None if case.options.troponin_assay else troponins.of_the_assay(case)[0].source
        note = "from the result's own limit" if shown else "site setting"
        workup.assume("troponin_assay", Evidence(assay, "assumed", shown or "", note=note))
    if vitals := workup.answers_for_scoring.current("abnormal_vital_signs", _vital_signs(workup)):
        workup.assume("abnormal_vital_signs", vitals)
    troponins.distrust_typed_values(workup)
    for premise, conclusion in IMPLIED.items():
        if (evidence := workup.evidence(premise)) and evidence.value is True and not workup.value(conclusion):
            workup.assume(conclusion, evidence)
    if (read := workup.evidence(ECG_REASSURING.name)) and read.value and not workup.evidence("heart_ecg"):
        workup.assume("heart_ecg", replace(read, value=NO_ST_DEVIATION, origin="derived", note="ECG reassuring"))
    ecg = read if read and read.value else workup.evidence("heart_ecg")
    if ecg and (ecg is read or ecg.value == "normal") and not workup.evidence("new_ischemic_ecg"):
        workup.assume("new_ischemic_ecg", replace(ecg, value=False, origin="derived", note="from the ECG's reading"))


def _beside_the_troponins(workup: Workup) -> list[str]:
    """What is still to be known for a low risk. A troponin rules out infarction, but not unstable angina."""
    heart = workup.results["heart"]
    wanted = list(heart.open) if as_span(heart.outputs["points"]).high > LOW_HEART_SCORE else []
    wanted += [name for name in ("known_cad", "new_ischemic_ecg") if not workup.evidence(name)]
    if workup.case.options.chest_pain_rule == "auto":
        history = workup.value("heart_history")
        if history is None:
            wanted.append("heart_history")
        elif history not in LESS_THAN_TYPICAL and not workup.evidence("ongoing_or_crescendo_pain"):
            wanted.append("ongoing_or_crescendo_pain")
    return wanted


def _by_named_rule(workup: Workup, rule: str) -> tuple[Progress, list[str]]:
    result = workup.results[rule]
    wanted = [*result.open, *(_beside_the_troponins(workup) if rule == "esc-0-1h" else ())]
    if "troponin_ratio" in wanted and not workup.evidence("troponin_ratio") and troponins.serial_troponins(workup.case):
        return Progress(reason=Reason("the troponin has no reference limit")), wanted
    may_settle = rule == "esc-0-1h" and (result.outputs["result"] == "rule_out" or ONSET in wanted)
    return Progress(due=None if may_settle else due_under(workup, rule)), wanted


def _in_order(workup: Workup, wanted: list[str]) -> list[str]:
    """The history, the onset, one question on the ECG, then the rest."""
    rest = [name for name in wanted if name not in (*FIRST_ASKED, *ON_THE_ECG, *SAMPLES)]
    ecg = [name for name in ON_THE_ECG if name in wanted][:1]
    if ecg and workup.case.studies.in_words("ecg") and not workup.evidence(ECG_REASSURING.name):
        ecg = [ECG_REASSURING.name]
    return [*(name for name in FIRST_ASKED if name in wanted), *ecg, *rest]


def conclude(workup: Workup) -> Assessment:
    _fill_in(workup)
    rule = next(iter(workup.models))
    if reasons := tuple(_concerns(workup)):
        return workup.assessment("concern", ask=(), reasons=reasons)
    verdict = workup.results[rule].outputs["result"]
    if (reasons := tuple(_against(workup))) or verdict == "not_low_risk":
        return workup.assessment("raised", ask=(), reasons=reasons)
    if (age := workup.value("age_years")) is not None and as_span(age).low < YOUNGEST:
        return workup.assessment("indeterminate", ask=(), reasons=(Reason(f"no rule was tested under age {YOUNGEST}"),))

    if workup.case.options.chest_pain_rule == "auto":
        tested = progress(workup, rule)
        wanted = [*_beside_the_troponins(workup), *([ONSET] if tested.needs_onset else [])]
        is_met = tested.rules_out and not wanted
    else:
        tested, wanted = _by_named_rule(workup, rule)
        is_met = verdict in ("low_risk", "rule_out") and not wanted
    if is_met:
        return _low(workup, rule)
    reasons = (tested.reason,) if tested.reason else ()
    return workup.assessment("indeterminate", ask=_in_order(workup, wanted), reasons=reasons, next_troponin=tested.due)


def _low(workup: Workup, rule: str) -> Assessment:
    """The HEART Pathway's own verdict waits for every risk factor, so it is given the worst of each that is unknown."""
    assessment = workup.assessment("low", ask=())
    if rule != "heart-pathway":
        return assessment
    unknown = workup.results[rule].unknown
    worst = {name: True for name in unknown if workup.pathway.inputs[name].kind == "boolean"}
    return replace(assessment, results=assessment.results | {rule: workup.result(rule, **worst)})


def decides(options: PathwayOptions) -> Iterator[str]:
    rule = options.chest_pain_rule
    yield (
        "The card is a warning with an ischemic ECG, an infarction that is diagnosed or suspected, a troponin in the "
        "ESC rule-in zone, or a risk of infarction by the Edinburgh model that is "
        f"{options.thresholds.infarction_risk_from * 100:g}% or more at best. That model never supports a discharge."
    )
    yield (
        "Discharge is never suggested with a diagnosis of unstable angina, ongoing or crescendo pain, repeated angina "
        f"in the last day, vital signs that a clinician calls abnormal, or an age under {YOUNGEST}."
    )
    if rule == "auto":
        yield (
            f"Discharge can be suggested if the troponins rule out an infarction, HEART is {LOW_HEART_SCORE} or less "
            "at worst, there is no known coronary disease, the ECG is known not to be ischemic, and a clinician has "
            "graded the history. A highly suspicious history also needs the answer that the pain is not ongoing."
        )
        yield from protocols_in_words(options)
    else:
        yield NAMED_RULES[rule]


PATHWAY = Pathway(
    id="chest-pain",
    title="Chest pain: early discharge",
    subject="chest pain",
    rank=20,
    scope="discharge",
    occasions=("view", "discharge"),
    triggers=concepts.CHEST_PAIN,
    speaks="In an acute visit for chest pain, unstable angina or an infarction.",
    decides=decides,
    reads=(
        "Serial troponins must be of one kind, T or I, and drawn in this visit. Only the times of drawing prove an "
        "interval. A typed troponin never lowers a measured one.",
        "A troponin needs an upper limit, its own or the site's. None is assumed for a rule-out.",
        "An ECG whose text is plainly normal counts as normal and not ischemic, with no question asked.",
        "Family history, smoking and obesity stay unknown until they are charted or answered.",
    ),
    gates=STANDARD_GATES,
    confirms=USUALLY_CONFIRMED,
    models=(*ALWAYS_SCORED, "esc-0-1h", "esc-0-2h", "single-troponin-us"),
    choose_models=choose_models,
    sources={
        **risk_factors.SOURCES,
        "st_elevation": on_ecg(group("st_elevation")),
        "new_ischemic_ecg": on_ecg(concepts.ISCHEMIC_ECG),
        "heart_ecg": if_ecg_is_normal("normal"),
        **troponins.SOURCES,
        "elevated_cardiac_markers": elevated_markers,
    },
    notable=signs_of_angina,
    notable_rules=(
        "In the history: a nitrate or a P2Y12 inhibitor at home.",
        "After the last troponin: a nitrate, an IV opioid, a new complaint or a rising pain score.",
    ),
    explains=concepts.CHEST_PAIN,
    favorable={
        "heart_history": "slightly_suspicious",
        "heart_ecg": "normal",
        "hours_since_onset": 4,
        "pain_on_inspiration": True,
        "pain_reproduced_by_palpation": True,
        **dict.fromkeys(
            (
                "new_ischemic_ecg", "family_history_cad", "obesity", "current_smoker", "current_or_recent_smoker",
                "ongoing_or_crescendo_pain", "sweating", "pain_radiates_arm_shoulder_neck_jaw",
            ),
            False,
        ),
    },
    why_silent=why_silent,
    conclude=conclude,
)  # fmt: skip
