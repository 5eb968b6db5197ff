"""Can this patient with AF or flutter go home? By AFFORD's 30-day risk, or by a checklist of guideline criteria."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from mappers.facts import HOUR, Diagnosis, Procedure
from pathways import concepts
from pathways.assessment import Assessment, Band, Evidence, Finding, Reason
from pathways.concepts import group
from pathways.engine.pathway import Pathway
from pathways.engine.workup import Workup
from pathways.gates.notable import history_of, name_of, notable
from pathways.gates.standard import STANDARD_GATES
from pathways.gates.vital_signs import last_fast_pulse
from pathways.options import PathwayOptions
from pathways.phrases import stated
from pathways.questions import FINDINGS_EXPLAINED, USUALLY_CONFIRMED
from pathways.record.case import Case
from pathways.record.medicines import doses_in_visit, taken_at_home
from pathways.record.oxygen import oxygen_given
from pathways.record.picking import first, latest, of_kind
from pathways.record.studies import Study
from pathways.record.visit import LEAD_IN
from pathways.sources import (
    CONDITIONS,
    PROCEDURES,
    Source,
    absent_from,
    in_visit,
    shown_by,
    source,
    spanning,
    taking,
)
from riskmodels.catalog.af_checklist import AF_IS_PRIMARY, CRITERIA, SYMPTOMS_SETTLED
from riskmodels.inputs import Span, Value, as_span, boolean

AF_THIS_VISIT = boolean("af_this_visit", "AF in this visit", "AF or flutter is what this visit is about.")
NO_CLINICAL_HEART_FAILURE = boolean(
    "no_clinical_heart_failure",
    "no clinical heart failure",
    "No symptom or sign of heart failure. This stands in for a BNP in a patient with no history of it.",
    negative=True,
)
CONVERTING = group("cardioverting_drug")
CHECKLIST = "af-checklist"
CHECKLIST_TESTS = {"hemoglobin_g_dl": "hemoglobin", "creatinine_mg_dl": "creatinine"}
# Nobody is asked for a test only to narrow a score.
TESTS = (*CHECKLIST_TESTS, "bnp_pg_ml")
AF_SYMPTOMS = group("palpitations", "tachycardia", "breathlessness", "dizziness", "fatigue", "syncope")
FREQUENCIES = {"af_paroxysmal": "sometimes", "af_persistent": "usually", "af_longstanding_or_permanent": "always"}
NOT_ENROLLED = {"stroke": concepts.STROKE, "myocardial infarction": concepts.INFARCTION, "sepsis": group("sepsis")}
# The study's upper quartile.
BNP_WITHOUT_HEART_FAILURE = Span(0, 538)
# NT-proBNP is not BNP, but runs between one and twenty times it.
MOST_NT_PROBNP_PER_BNP = 20


def why_silent(workup: Workup) -> str | None:
    case = workup.case
    if not case.visit.acute:
        return "no emergency or observation visit is open"
    if of_kind([*case.diagnoses.of_visit, *case.studies.tracings], concepts.AF):
        return None
    if not any(map(case.diagnoses.is_active, of_kind(case.diagnoses.listed, concepts.AF))):
        return "no AF or flutter is charted"
    if workup.answers_for_scoring.says(AF_THIS_VISIT.name) is False:
        return "a clinician answered that this visit is not for AF"
    if case.diagnoses.of_visit and not of_kind(case.diagnoses.of_visit, AF_SYMPTOMS):
        return "the AF is from before, and this visit is for something else"
    if (opening := first(case.studies.tracings)) and all(tracing.is_any(concepts.SINUS) for tracing in opening):
        return "the AF is from before, and the first charted rhythm is sinus"
    return None


@source()
def heart_rate_2h(case: Case) -> Evidence | None:
    readings = case.results.for_scoring("heart_rate")
    distances = [abs(reading.time - case.visit.start - 2 * HOUR) for reading in readings]
    nearest = min(distances, default=0)
    return spanning([reading for reading, distance in zip(readings, distances, strict=True) if distance == nearest])


@source()
def supplemental_oxygen(case: Case) -> Evidence | None:
    if any(reading.measure in concepts.OXYGEN_MEASURES for reading in case.results.unreadable):
        return shown_by(oxygen_given(case))
    return shown_by(oxygen_given(case)) or absent_from(case, "Observation")


def before_this_visit(kinds: frozenset[str], lead_in: float) -> Source:
    @source(PROCEDURES, CONDITIONS)
    def read(case: Case) -> Evidence | None:
        visit = case.visit
        done = [p for p in of_kind(case.procedures, kinds) if p.status == "done"]
        prior = [p for p in done if p.until < visit.start - lead_in and p.encounter not in visit.encounters]
        # A procedure on the problem list is history, unless it was put there today.
        listed = [
            d for d in of_kind(case.diagnoses.listed, kinds) if d.is_a("pci_status") or d not in case.diagnoses.of_visit
        ]
        found: list[Procedure | Diagnosis] = [*prior, *listed]
        return shown_by([fact for fact in found if not fact.suspected]) if found else absent_from(case, "Procedure")

    return read


@source(CONDITIONS)
def af_frequency(case: Case) -> Evidence | None:
    typed = frozenset(FREQUENCIES)
    today = [d for d in of_kind(case.diagnoses.of_visit, typed) if not d.suspected]
    found = today or [
        d for d in of_kind(case.diagnoses.listed, typed) if not d.suspected and case.diagnoses.is_active(d)
    ]
    named = frozenset(FREQUENCIES[concept] for diagnosis in found for concept in diagnosis.meaning.concepts & typed)
    return shown_by(found, min(named) if len(named) == 1 else named)


@source()
def chest_radiograph(case: Case) -> Evidence | None:
    newest = latest(case.studies.conclusions(group("chest_radiograph")))
    films = [study for study in case.studies.in_words("imaging") if study.entry.is_a("chest_radiograph") and study.text]
    if films and not of_kind(newest, concepts.ACUTE_RADIOGRAPH) and all(c.time <= films[-1].entry.time for c in newest):
        return _radiograph_in_words(films[-1])
    if acute := of_kind(newest, concepts.ACUTE_RADIOGRAPH):
        return shown_by(acute, "acute")
    if all(conclusion.is_any(group("normal_finding", "radiograph_chronic")) for conclusion in newest):
        return shown_by(newest, "chronic" if of_kind(newest, group("radiograph_chronic")) else "normal")
    return None


def _radiograph_in_words(film: Study) -> Evidence | None:
    if film.said.serious and film.said.concepts & concepts.ACUTE_RADIOGRAPH:
        return shown_by([film.entry], "acute")
    if film.is_normal:
        return shown_by([film.entry], "chronic" if "radiograph_chronic" in film.said.concepts else "normal")
    return None


@source()
def bnp(case: Case) -> Evidence | None:
    if measured := spanning(latest(case.results.for_scoring("bnp"))):
        return measured
    if (bound := spanning(latest(case.results.for_scoring("nt_probnp")))) is None:
        return None
    span = as_span(bound.value)
    value = Span(span.low / MOST_NT_PROBNP_PER_BNP, span.high)
    return replace(bound, value=value, origin="derived", note=f"bounded by NT-proBNP {bound.quoted}")


def _stand_in_for_bnp(workup: Workup) -> bool:
    """Takes an examination in place of a BNP where that is allowed. Says whether to ask for one."""
    if workup.evidence("bnp_pg_ml") or workup.value("heart_failure") is not False:
        return False
    examined = workup.evidence(NO_CLINICAL_HEART_FAILURE.name)
    if examined and examined.value:
        assumed = replace(examined, value=BNP_WITHOUT_HEART_FAILURE, origin="assumed", note="no clinical heart failure")
        workup.assume("bnp_pg_ml", assumed)
    return examined is None


def _is_low_risk(workup: Workup) -> bool:
    return as_span(workup.result("afford").outputs["risk"]).high < workup.case.limits.af_low_risk_under


def _checklist_questions(workup: Workup) -> list[str]:
    """Symptoms have not been shown to settle until after the last fast pulse."""
    start, fast = workup.case.visit.start, last_fast_pulse(workup.case)
    since = {AF_IS_PRIMARY.name: start, SYMPTOMS_SETTLED.name: fast.time if fast else start}
    return [name for name, time in since.items() if not workup.is_cleared(name, time)]


def _by_checklist(workup: Workup, band: Band, **more: Any) -> Assessment:
    if missing := [name for input, name in CHECKLIST_TESTS.items() if not workup.evidence(input)]:
        return workup.assessment(band, ask=(), reasons=(Reason(f"no {' or '.join(missing)} in this visit"),), **more)
    if ask := _checklist_questions(workup):
        return workup.assessment(band, ask=ask, **more)
    # Each of its other criteria has a gate, and nothing is suggested until they are all passed.
    values: dict[str, Value] = {criterion.name: True for criterion in CRITERIA}
    if pulse := spanning(workup.case.results.latest_for_blocking("heart_rate")):
        values["heart_rate"] = pulse.value
    model = workup.case.options.models[CHECKLIST]
    result = model.evaluate(values)
    if result.outputs["result"] == "candidate":
        return workup.assessment(band, ask=(), met=CHECKLIST, extras={CHECKLIST: result}, **more)
    return workup.assessment(band, ask=(), reasons=tuple(map(Reason, model.reasons(values))), **more)


def conclude(workup: Workup) -> Assessment:
    case, limits = workup.case, workup.case.limits
    may_examine = _stand_in_for_bnp(workup)
    confirmed = [diagnosis for diagnosis in case.diagnoses.new_in_visit if not diagnosis.suspected]
    if excluded := [name for name, kinds in NOT_ENROLLED.items() if of_kind(confirmed, kinds)]:
        reasons = tuple(Reason(f"{name} in this visit", name) for name in excluded)
        return workup.assessment("unstable", ask=(), reasons=reasons)
    result, threshold = workup.results["afford"], limits.af_low_risk_under
    risk = as_span(result.outputs["risk"])
    if _is_low_risk(workup):
        return workup.assessment("low", ask=(), threshold=threshold)
    if risk.low >= limits.af_warning_from:
        return workup.assessment("raised", ask=(), threshold=threshold, warning=True)
    band: Band = "raised" if risk.low >= threshold else "indeterminate"
    if case.options.af_rule == "either":
        return _by_checklist(workup, band, threshold=threshold)
    ask = [NO_CLINICAL_HEART_FAILURE.name] * may_examine + [name for name in result.open if name not in TESTS]
    return workup.assessment(band, ask=ask if band == "indeterminate" else (), threshold=threshold)


def beyond_the_scores(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    yield from _known_heart_failure(workup)
    if taken_at_home(case, group("vitamin_k_antagonist")):
        least = case.limits.warfarin_inr_under
        for inr in [r for r in case.results.latest_for_blocking("inr") if r.amount and r.amount.low < least][:1]:
            yield notable(case, inr, f"{stated(inr)} on warfarin (under {least:g})")
    hours = case.limits.after_converting_tablet_hours
    tablets = [dose for dose in of_kind(doses_in_visit(case), CONVERTING) if dose.intravenous is False]
    for dose in [dose for dose in tablets if case.within(dose, hours * HOUR)][-1:]:
        yield notable(case, dose, f"{name_of(dose, 'a drug to convert AF')} given in the last {hours:g} hours")


def _known_heart_failure(workup: Workup) -> Iterator[Finding]:
    if entries := workup.case.diagnoses.ever(concepts.HEART_FAILURE):
        yield history_of("heart failure", entries)
    elif (typed := workup.evidence("heart_failure")) and typed.value:
        yield Finding("heart failure, as entered", settled_by=(FINDINGS_EXPLAINED.name,), since=typed.time)


def decides(options: PathwayOptions) -> Iterator[str]:
    limits = options.thresholds
    yield (
        "AF known only from before counts if the visit has no complaint yet, or is for palpitations, tachycardia, "
        "breathlessness, dizziness, fatigue or a faint. It does not count if the first rhythm is sinus, or if a "
        "clinician answers that the visit is not for AF."
    )
    yield "A confirmed stroke, infarction or sepsis in this visit gives a warning and no figure."
    yield f"If AFFORD's 30-day risk is {limits.af_warning_from * 100:g}% or more at best, the card is a warning."
    yield f"Discharge can be suggested if that risk is under {limits.af_low_risk_under * 100:g}% at worst."
    if options.af_rule == "either":
        yield (
            "Short of a warning, the AF checklist can also lead to discharge, even where AFFORD's risk is raised. It "
            "needs this visit's hemoglobin and creatinine, a latest pulse under 100, and two answers: that AF is the "
            "primary problem, and, after the last fast pulse, that the symptoms have settled. Its other criteria are "
            "left to the gates and to what accepting confirms. No walking pulse is read."
        )
    else:
        yield "The AF checklist is switched off, so only AFFORD can lead to discharge."


PATHWAY = Pathway(
    id="af-discharge",
    title="AF: 30-day risk and discharge",
    subject="AF",
    rank=30,
    scope="discharge",
    occasions=("view", "discharge"),
    triggers=concepts.AF,
    speaks="In an acute visit for AF or flutter, or for its symptoms in a patient who is known to have it.",
    decides=decides,
    reads=(
        "Pressure, breathing, saturation and temperature are the visit's first. The pulse is the one nearest to two "
        "hours in, and the blood tests are the latest.",
        f"With no BNP, an NT-proBNP bounds it between 1/{MOST_NT_PROBNP_PER_BNP} of itself and itself. With neither, "
        "and no history of heart failure, an examination that finds none bounds it at "
        f"{BNP_WITHOUT_HEART_FAILURE.high:g} pg/mL.",
        "An earlier cardioversion or ablation lowers the score, so it counts only if done over a day before the visit.",
    ),
    other_models=(CHECKLIST,),
    gates=STANDARD_GATES,
    confirms=USUALLY_CONFIRMED,
    models=("afford",),
    sources={
        "systolic_bp": in_visit("systolic_bp", first),
        "respiratory_rate": in_visit("respiratory_rate", first),
        "spo2_percent": in_visit("spo2", first),
        "temperature_c": in_visit("temperature", first),
        "heart_rate_2h": heart_rate_2h,
        "supplemental_oxygen": supplemental_oxygen,
        "sotalol": taking(group("sotalol")),
        "prior_pci": before_this_visit(group("pci", "pci_status"), 0),
        # These two lower the score, and a cardioversion by the ambulance crew is not a prior one.
        "prior_cardioversion": before_this_visit(group("electrical_cardioversion"), LEAD_IN),
        "prior_ablation": before_this_visit(group("cardiac_ablation"), LEAD_IN),
        "af_frequency": af_frequency,
        "chest_radiograph": chest_radiograph,
        "hemoglobin_g_dl": in_visit("hemoglobin"),
        "creatinine_mg_dl": in_visit("creatinine"),
        "bnp_pg_ml": bnp,
    },
    questions=(AF_IS_PRIMARY, SYMPTOMS_SETTLED, NO_CLINICAL_HEART_FAILURE, AF_THIS_VISIT),
    vetoes=(AF_IS_PRIMARY, SYMPTOMS_SETTLED),
    notable=beyond_the_scores,
    notable_rules=(
        "In the history: heart failure.",
        "In this visit: a low INR on warfarin, or a recent tablet to convert the rhythm.",
    ),
    treatments=concepts.CARDIOVERSION | group("rate_control", "cardioverting_drug", "oral_anticoagulant", "sedation"),
    explains=concepts.AF | group("af_history"),
    favorable={
        **{question.name: True for question in (AF_IS_PRIMARY, SYMPTOMS_SETTLED, NO_CLINICAL_HEART_FAILURE)},
        "chest_radiograph": "normal",
        "af_frequency": "sometimes",
    },
    why_silent=why_silent,
    conclude=conclude,
)
