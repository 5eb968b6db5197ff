"""Gates on the rhythm and on what else is wrong with the patient."""

from collections.abc import Iterator

from mappers.facts import DAY, UNDATED, Diagnosis, Fact
from pathways import concepts
from pathways.assessment import Finding
from pathways.case import Case, latest, of_kind
from pathways.concepts import group
from pathways.gates.limits import Normal, answered
from pathways.gates.results import is_positive
from pathways.pathway import Workup
from pathways.phrases import some_of
from pathways.questions import NO_OTHER_ILLNESS

LONGEST_LABEL = 80
PREGNANCY_LASTS = 300 * DAY
LAST_FERTILE_AGE = 59
DANGEROUS_RHYTHMS = {
    "ventricular fibrillation": group("ventricular_fibrillation"),
    "ventricular tachycardia": group("ventricular_tachycardia"),
    "second- or third-degree heart block": group("heart_block"),
    "long QT": group("long_qt"),
    "ST elevation": group("st_elevation"),
    "ischemic ECG": group("ecg_ischemia"),
}
SERIOUS_IN_VISIT = {
    "aortic dissection": group("aortic_dissection"),
    "cardiogenic shock": group("cardiogenic_shock"),
    "mechanical circulatory support": group("circulatory_support"),
    "heart failure": concepts.HEART_FAILURE,
    "syncope": group("syncope"),
    "pneumonia": group("pneumonia"),
    "kidney injury": group("acute_kidney_injury"),
    "thyrotoxicosis": group("thyrotoxicosis"),
}
SERIOUS_IF_RECENT = {
    "cardiac arrest": concepts.ARREST,
    "stroke": concepts.STROKE - group("intracranial_bleeding"),
    "TIA": group("tia"),
    "myocardial infarction": concepts.INFARCTION,
    "sepsis": group("sepsis"),
    "embolism": concepts.EMBOLISM,
    "major bleeding": concepts.MAJOR_BLEED,
}
URGENT = frozenset({*DANGEROUS_RHYTHMS, "pre-excitation", "aortic dissection", "cardiogenic shock", "cardiac arrest"})
NAMED_ELSEWHERE = group("pregnant", "preexcitation").union(*DANGEROUS_RHYTHMS.values(), *SERIOUS_IN_VISIT.values())
HARMLESS_RHYTHMS = concepts.SINUS | concepts.AF | group("benign_rhythm", "normal_finding", "tachycardia")
HARMLESS_IMAGING = group("normal_finding", "radiograph_chronic")


def _named(name: str, found: list[Diagnosis], when: str = " in this visit") -> Finding:
    suspected = "suspected " if all(diagnosis.suspected for diagnosis in found) else ""
    return Finding(f"{suspected}{name}{when}", True, found[0].source, urgent=name in URGENT)


def rhythm(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    if found := of_kind([*case.all_diagnoses, *case.tracings], group("preexcitation")):
        yield _named("pre-excitation", found, ": avoid AV-nodal blockers")
    for name, kinds in DANGEROUS_RHYTHMS.items():
        if found := of_kind([*case.visit_diagnoses, *case.tracings], kinds):
            yield _named(name, found)
    intervals = case.readings("qtc") + answered(workup, "qtc")
    yield from Normal(reaching=case.limits.qtc_from).findings(intervals, serious=True)


def other_diagnosis(workup: Workup, explained: frozenset[str]) -> Iterator[Finding]:
    """`explained` holds the diagnoses of the pathways that apply."""
    case = workup.case
    imaging = case.conclusions(group("imaging", "chest_radiograph"))
    named = set(NAMED_ELSEWHERE)
    unsure: list[Diagnosis] = []
    days = case.limits.recent_event_days
    for name, kinds in SERIOUS_IF_RECENT.items():
        recent = case.recent_events(kinds, days * DAY)
        if today := of_kind([*case.visit_events, *imaging], kinds):
            yield _named(name, today)
        elif sure := [diagnosis for diagnosis in recent if diagnosis.time >= case.now - (days + 1) * DAY]:
            yield _named(name, sure, f" in the last {days:g} days")
        else:  # dated only to the month or year
            unsure += recent
            continue
        named |= kinds
    for name, kinds in SERIOUS_IN_VISIT.items():
        if found := of_kind([*case.visit_diagnoses, *imaging], kinds):
            yield _named(name, found)
    if pregnant := _pregnancy(case):
        yield Finding("pregnancy", True, pregnant[0].source)

    claims = [
        *((diagnosis, explained | {"harmless"}) for diagnosis in (*case.visit_diagnoses, *unsure)),
        *((tracing, HARMLESS_RHYTHMS) for tracing in case.tracings),
        *((conclusion, HARMLESS_IMAGING) for conclusion in imaging),
    ]
    others: dict[str, str] = {}
    for diagnosis, accounted_for in claims:
        if not workup.answers.clears(NO_OTHER_ILLNESS.name, diagnosis.charted):
            labels = [label for label, meant in diagnosis.meaning.parts if meant.isdisjoint(accounted_for | named)]
            for label in [diagnosis.label] if labels and diagnosis.meaning.codes else labels:
                others.setdefault(label[:LONGEST_LABEL] or "a diagnosis with no name", diagnosis.source)
    if others:
        names = some_of(list(others), 4, between="; ", last="; ")
        text = f"other {'diagnosis' if len(others) == 1 else 'diagnoses'}: {names}"
        yield Finding(text, source=next(iter(others.values())), settled_by=(NO_OTHER_ILLNESS.name,))
    if (answer := workup.answers.given("no_clinical_heart_failure")) and answer.value is False:
        yield Finding("clinical heart failure is not ruled out", source=answer.source)


def _pregnancy(case: Case) -> list[Fact]:
    age = case.chart.age(case.now)
    may_be_fertile = age is None or age[0] <= LAST_FERTILE_AGE
    found: list[Fact] = [*of_kind(case.visit_diagnoses, group("pregnant"))]
    found += [
        diagnosis
        for diagnosis in of_kind(case.diagnoses, group("pregnant"))
        if case.is_active(diagnosis)
        and (diagnosis.charted >= case.now - PREGNANCY_LASTS or (diagnosis.time == UNDATED and may_be_fertile))
    ]
    reports = [*case.history("pregnancy_status", PREGNANCY_LASTS), *of_kind(case.resulted, group("pregnancy_test"))]
    return found + [r for r in latest(reports) if is_positive(r) or (r.finding and "pregnant" in r.finding.concepts)]
