"""The prompts on embolism and dissection, neither of which a troponin rules out."""

import re
from collections.abc import Iterator

from mappers.facts import Fact
from pathways import concepts
from pathways.aids import DISSECTION_AIDS, EMBOLISM_AIDS
from pathways.assessment import Finding
from pathways.concepts import ANTICOAGULANTS, group
from pathways.engine.gate import Gate
from pathways.engine.workup import Workup
from pathways.gates.notable import from_history, name_of, notable
from pathways.gates.unexplained.vital_signs import arms_that_differ
from pathways.phrases import stated
from pathways.questions import DISSECTION_NOT_SUSPECTED, EMBOLISM_NOT_SUSPECTED
from pathways.record import background
from pathways.record.case import Case
from pathways.record.d_dimers import d_dimers, level_of
from pathways.record.medicines import doses_in_visit, is_anticoagulated
from pathways.record.picking import of_kind
from pathways.record.studies import Study
from pathways.reports.old_findings import is_unremarkable
from pathways.sources import DRUG_LISTS, PROCEDURES, REPORTS
from riskmodels.inputs import Input

SYMPTOMS = group("breathlessness", "pleuritic_pain", "hemoptysis")
AORTIC_HISTORY = group("aortic_disease", "aortic_dissection", "heritable_aortopathy")
AORTA = re.compile(r"\baort(a|ic (aneurysm|root|dilat|ectasia))", re.IGNORECASE)
HISTORY = {
    "past venous thrombosis": background.past_thrombosis,
    "estrogen": background.estrogen,
    "cancer": background.cancer_under_treatment,
    "recent surgery": background.recent_surgery,
    "recent childbirth": background.recent_childbirth,
}


def clues_to_embolism(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    clues = [*_vital_signs(workup), *_symptoms_and_history(case), *_as_entered(workup, EMBOLISM_AIDS.clues)]
    for reading in d_dimers(case):
        if level_of(case, reading) == "under_age_limit":
            clues.append(_clue(case, reading, f"{stated(reading)}, raised but under the limit for age"))
    if clues and not (case.studies.rule_out_embolism or _d_dimer_rules_out(case)):
        yield from clues


def _clue(case: Case, fact: Fact, text: str) -> Finding:
    return notable(case, fact, f"clue to embolism: {text}", EMBOLISM_NOT_SUSPECTED)


def _vital_signs(workup: Workup) -> Iterator[Finding]:
    """The latest of each, so that a new one reopens the question."""
    case, limits = workup.case, workup.case.limits
    pulses = [] if workup.round.explains(concepts.AF) else workup.case.results.for_blocking("heart_rate")
    fast = [r for r in pulses if r.amount and r.amount.may_reach(limits.embolism_heart_rate_from)]
    low = [
        r
        for r in workup.case.results.for_blocking("spo2")
        if r.amount and r.amount.low < limits.embolism_saturation_under
    ]
    return (_clue(case, reading, stated(reading)) for reading in (*fast[-1:], *low[-1:]))


def _symptoms_and_history(case: Case) -> Iterator[Finding]:
    for symptom in {d.label.lower(): d for d in of_kind(case.diagnoses.of_visit, SYMPTOMS)}.values():
        yield _clue(case, symptom, name_of(symptom, "breathlessness") if symptom.meaning.is_named else "its symptoms")
    for name, find in HISTORY.items():
        if entries := find(case):
            newest = max(entries, key=lambda entry: entry.charted)
            yield from_history(newest, f"clue to embolism: {name}", EMBOLISM_NOT_SUSPECTED)


def _as_entered(
    workup: Workup, clues: tuple[Input, ...], question: Input = EMBOLISM_NOT_SUSPECTED
) -> Iterator[Finding]:
    what = "embolism" if question is EMBOLISM_NOT_SUSPECTED else "dissection"
    for item in clues:
        if (answer := workup.answers_for_blocking.given(item.name)) and answer.value is True:
            text = f"clue to {what}: {item.label}, as entered"
            yield Finding(text, settled_by=(question.name,), since=answer.time)


def _d_dimer_rules_out(case: Case) -> bool:
    """Not where an embolism is likely to begin with, nor where a drug lowers the result."""
    results = d_dimers(case)
    if not results or any(level_of(case, reading) != "normal" for reading in results):
        return False
    is_sure = any(not r.by_name and r.final and case.visit.holds(r) for r in results)
    is_likely = any(find(case) for find in HISTORY.values() if find is not background.estrogen)
    drawn = max(reading.until for reading in results)
    given = any(dose.time <= drawn for dose in of_kind(doses_in_visit(case), ANTICOAGULANTS))
    return is_sure and not (is_likely or given or is_anticoagulated(case, perhaps=True))


def _speaks_of_the_aorta(scan: Study) -> bool:
    return any(AORTA.search(sentence) and not is_unremarkable(sentence) for sentence in scan.said.unpassed)


def clues_to_dissection(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    if history := case.diagnoses.ever(AORTIC_HISTORY):
        newest = max(history, key=lambda entry: entry.charted)
        label = name_of(newest, "") if newest.meaning.is_named else "aortic disease"
        yield from_history(newest, f"clue to dissection: {label}", DISSECTION_NOT_SUSPECTED)
    scans = case.studies.all_imaging
    for scan in [s for s in scans if not s.entry.is_a("chest_radiograph") and _speaks_of_the_aorta(s)][-1:]:
        yield from_history(scan.entry, f"clue to dissection: {scan.name} speaks of the aorta", DISSECTION_NOT_SUSPECTED)
    if arms := arms_that_differ(case):
        yield notable(case, arms[0], f"clue to dissection: {arms[1]}", DISSECTION_NOT_SUSPECTED)
    yield from _as_entered(workup, DISSECTION_AIDS.clues, DISSECTION_NOT_SUSPECTED)


EMBOLISM = Gate(
    code="embolism",
    title="Embolism considered",
    rules=(
        "Notable: the chart holds a clue to embolism. The clues are a fast pulse (but not in AF), a low saturation, "
        f"breathlessness, pleuritic pain, hemoptysis, {', '.join(HISTORY)}, and a D-dimer that is raised but under "
        "the limit for age.",
        "This visit's CT pulmonary angiogram settles it unasked, if it denies an embolism. So does a normal D-dimer, "
        "except with past thrombosis, cancer, recent surgery or childbirth, or an anticoagulant.",
    ),
    checks=(clues_to_embolism,),
    needs=(*DRUG_LISTS, PROCEDURES, REPORTS),
    questions=(EMBOLISM_NOT_SUSPECTED,),
    aid_questions=EMBOLISM_AIDS.questions,
)
DISSECTION = Gate(
    code="dissection",
    title="Dissection considered",
    rules=(
        "Notable: there is a history of aortic disease, a scan has a finding on the aorta, or the "
        "pressure differs between the arms.",
    ),
    checks=(clues_to_dissection,),
    questions=(DISSECTION_NOT_SUSPECTED,),
    aid_questions=DISSECTION_AIDS.questions,
)
