"""What in a patient's history argues against starting a direct anticoagulant."""

from collections.abc import Iterator, Sequence

from mappers.facts import DAY, UNDATED, Fact
from pathways import concepts
from pathways.concepts import group
from pathways.engine.workup import Workup
from pathways.gates.notable import name_of
from pathways.prescribing.mentions import mentioned
from pathways.record.background import SURGERY, recent_childbirth, recent_surgery
from pathways.record.case import Case
from pathways.record.flags import is_negative
from pathways.record.heart import PROSTHETIC_VALVE, ever_charted
from pathways.record.picking import of_kind
from pathways.record.pregnancy import signs_of_pregnancy

EVER = {
    "intracranial hemorrhage": group("intracranial_bleeding"),
    "mitral stenosis": group("mitral_stenosis"),
    "rheumatic valve disease": group("rheumatic_valve_disease"),
    "a clot in the heart": group("cardiac_thrombus"),
    "prosthetic or repaired valve": PROSTHETIC_VALVE
    | group("valve_surgery_status", "valve_surgery", "transcatheter_valve"),
    "antiphospholipid syndrome": group("antiphospholipid_syndrome"),
    "liver disease": group("liver_disease", "chronic_liver_disease", "cirrhosis"),
    "bleeding disorder": group("bleeding_disorder"),
    "risk of bleeding": group("bleeding_lesion", "aortic_dissection"),
    "dialysis": group("dialysis"),
    "a heart pump": group("circulatory_support"),
}
IF_RECENT = {
    "kidney injury": group("acute_kidney_injury"),
    "recent surgery": SURGERY,
    "recent injury": group("serious_injury"),
    "a recent transfusion": group("transfusion"),
    "endocarditis": group("endocarditis"),
    # These call for another dose, or for antiplatelet drugs that the list may not show yet.
    "recent thrombosis or embolism": concepts.VENOUS_CLOT | concepts.EMBOLISM,
    "recent coronary event": concepts.INFARCTION | group("acs_unstable_angina", "pci"),
}
ANSWERS_AGAINST = {
    "bleeding_history": "a history of bleeding",
    "hemoptysis": "hemoptysis",
    "abnormal_liver_function": "abnormal liver function",
    "abnormal_renal_function": "abnormal kidney function",
    "uncontrolled_hypertension": "uncontrolled hypertension",
    "labile_inr": "a labile INR",
    "antiplatelet_or_nsaid": "an antiplatelet drug or NSAID",
    "recent_surgery_or_trauma": "recent surgery or trauma",
}


def contraindications(case: Case) -> Iterator[str]:
    """One that is only suspected counts. Each is told once, by its code if it has one."""
    found: dict[str, str] = {}
    for name, words in (*_coded(case), *mentioned(case)):
        if words not in found.values():
            found.setdefault(name, words)
    for name, words in found.items():
        yield words if name in words.lower() else f"{name} ({words})"


def _coded(case: Case) -> Iterator[tuple[str, str]]:
    for name, kinds in EVER.items():
        yield from _named(name, ever_charted(case, kinds))
    yield from _named("bleeding", _bleeding(case))
    yield from _named("cancer", case.diagnoses.active(group("cancer")))
    if signs_of_pregnancy(case):
        yield "pregnancy", "pregnancy"
    yield from _named("recent childbirth", recent_childbirth(case))
    yield from _named("recent surgery", recent_surgery(case))
    lately = case.limits.recent_care_days * DAY
    for name, kinds in IF_RECENT.items():
        done = [procedure for procedure in of_kind(case.procedures, kinds) if case.within(procedure, lately)]
        yield from _named(name, [*done, *case.diagnoses.recent(kinds, lately)])
    yield from _named("planned surgery", _planned_surgery(case))


def as_answered(workup: Workup) -> Iterator[str]:
    """A clinician's yes tells of something that the chart may lack, and not when or how bad it was."""
    for name, words in ANSWERS_AGAINST.items():
        answers = (workup.answers_for_scoring.given(name), workup.answers_for_blocking.given(name))
        if any(answer and answer.value is True for answer in answers):
            yield f"{words}, as answered"


def _bleeding(case: Case) -> Sequence[Fact]:
    """A bleed with no date may be recent."""
    kinds = (concepts.MAJOR_BLEED - group("intracranial_bleeding")) | group("bleeding")
    undated = [diagnosis for diagnosis in case.diagnoses.ever(kinds) if diagnosis.time == UNDATED]
    return case.diagnoses.recent(kinds, case.limits.dosing_after_bleed_days * DAY) + undated


def _planned_surgery(case: Case) -> Sequence[Fact]:
    lately = case.limits.dosing_results_days * DAY
    plans: list[Fact] = [order for order in case.orders if order.status != "done"]
    plans += [procedure for procedure in case.chart.procedures if procedure.status == "planned"]
    return [plan for plan in of_kind(plans, SURGERY) if plan.time == UNDATED or case.within(plan, lately)]


def _named(name: str, entries: Sequence[Fact]) -> Iterator[tuple[str, str]]:
    """With the chart's own words."""
    for entry in entries[:1]:
        yield name, name_of(entry, name) if entry.meaning.is_named else name


def unidentified(case: Case) -> Iterator[str]:
    """A bare code has no words to search."""
    bare = [d for d in case.diagnoses.listed if d.meaning.codes and not (d.meaning.is_named or d.meaning.concepts)]
    for diagnosis in bare[:1]:
        yield f"a diagnosis that we cannot identify ({diagnosis.label})"


def possible_pregnancy(case: Case) -> Iterator[str]:
    age = case.age
    if case.chart.sex == "male" or (age and age[0] >= case.limits.dosing_pregnancy_test_under):
        return
    tests = case.results.history("pregnancy_test", case.limits.recent_care_days * DAY)
    if not any(map(is_negative, tests)) and not ever_charted(case, group("hysterectomy")):
        yield "no negative pregnancy test"
