"""What the patient brings from before this visit that no score weighs."""

from collections.abc import Iterable, Iterator

from mappers.facts import DAY, HOUR, Diagnosis
from pathways import concepts
from pathways.assessment import Finding
from pathways.concepts import group
from pathways.engine.workup import Workup
from pathways.gates.notable import ago, from_history, history_of, name_of
from pathways.gates.unexplained.care import is_routine_procedure
from pathways.limits import LIMITS
from pathways.record.background import cancer_under_treatment, recent_childbirth
from pathways.record.case import Case
from pathways.record.picking import of_kind
from pathways.record.visit import ON_ARRIVAL, acute_visits

LONGEST_RECENT = LIMITS["recent_care_days"].most * DAY
NOTABLE = {
    "aortic disease": group("aortic_disease", "aortic_dissection"),
    "Marfan syndrome or its kin": group("heritable_aortopathy"),
    "aortic stenosis": group("aortic_stenosis"),
    "mitral stenosis": group("mitral_stenosis"),
    "hypertrophic cardiomyopathy": group("hypertrophic_cardiomyopathy"),
    "congenital heart disease": group("congenital_heart_disease"),
    "pulmonary hypertension": group("pulmonary_hypertension"),
    "sickle cell disease": group("sickle_cell"),
    "a transplant": group("transplant", "kidney_transplant"),
    "cirrhosis": group("cirrhosis"),
    "a bleeding disorder": group("bleeding_disorder"),
    "dialysis": group("dialysis"),
    "stimulant use": group("stimulant_use"),
    "valve surgery": group("mechanical_valve", "valve_surgery", "valve_surgery_status"),
    "Brugada syndrome": group("brugada"),
}
ANY_NOTABLE = frozenset().union(*NOTABLE.values())
# A risk factor that a score weighs is no new problem.
NO_NEW_PROBLEM = group("harmless", "minor", "normal_finding", "radiograph_chronic") | concepts.SINUS


def notable_history(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    is_any = ANY_NOTABLE & (case.diagnoses.everywhere.concepts | case.procedures.concepts)
    for name, kinds in NOTABLE.items() if is_any else ():
        if found := [*case.diagnoses.ever(kinds), *of_kind(case.procedures, kinds)]:
            yield history_of(name, found)
    if found := cancer_under_treatment(case):
        yield history_of("cancer under treatment", found)


def notable_for_the_pathway(workup: Workup) -> Iterable[Finding]:
    return workup.pathway.notable(workup)


def recent_care(workup: Workup) -> Iterator[Finding]:
    case, days = workup.case, workup.case.limits.recent_care_days
    births = recent_childbirth(case)
    for birth in births[:1]:
        yield from_history(birth, f"childbirth {ago(case, birth)} ({name_of(birth, 'delivery')})")
    for procedure in case.procedures:
        is_recent = procedure.end >= case.now - days * DAY and not case.visit.holds(procedure, ON_ARRIVAL)
        if is_recent and procedure not in births and not is_routine_procedure(workup, procedure):
            yield from_history(procedure, f"{name_of(procedure, 'a procedure')} {ago(case, procedure)}")
    for stay in case.chart.encounters:
        # The gate on recent visits names one that has only just ended.
        if (
            stay.kind == "inpatient"
            and case.now - days * DAY <= stay.end < case.now - case.limits.recent_visit_hours * HOUR
        ):
            yield from_history(stay, f"a hospital stay ended {(case.now - stay.end) / DAY:.0f} days ago")


def new_problems(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    accounted_for = NO_NEW_PROBLEM.union(ANY_NOTABLE, *(pathway.explains for pathway in workup.round.acute))
    accounted_for -= concepts.INFARCTION | group("acs_unstable_angina", "syncope")
    of_visit = {diagnosis.source for diagnosis in case.diagnoses.of_visit}
    for diagnosis in _first_mentions(case):
        if diagnosis.source not in of_visit and any(not known & accounted_for for _, known in diagnosis.meaning.parts):
            yield from_history(diagnosis, f"new problem {ago(case, diagnosis)}: {name_of(diagnosis, 'unnamed')}")


def _first_mentions(case: Case) -> list[Diagnosis]:
    """The recent diagnoses that were not charted before. A clinic codes an old illness at every visit."""
    cutoff = case.now - case.limits.recent_care_days * DAY
    visits = (e for e in case.known(case.chart.encounters) if e.kind != "other" and e.id not in case.visit.encounters)
    every = [*case.diagnoses.listed, *(reason for visit in visits if visit.end >= cutoff for reason in visit.reasons)]
    if not (recent := [diagnosis for diagnosis in every if diagnosis.time >= cutoff - DAY]):
        return []
    old = {diagnosis.meaning for diagnosis in every if diagnosis.until < cutoff - DAY}
    return list({diagnosis.meaning: diagnosis for diagnosis in recent if diagnosis.meaning not in old}.values())


def repeated_visits(workup: Workup) -> Iterator[Finding]:
    """The gate on recent visits names one that has only just ended."""
    case, limits = workup.case, workup.case.limits
    since, until = case.now - limits.recent_care_days * DAY, case.now - limits.recent_visit_hours * HOUR
    visits = [e for e in acute_visits(case.chart) if since <= e.end < until and e.id not in case.visit.encounters]
    same = [e for e in visits if any(workup.round.explains(r.meaning.concepts | r.meaning.hints) for r in e.reasons)]
    if len(visits) > 1:
        last = max(visits, key=lambda visit: visit.end)
        yield from_history(last, f"{len(visits)} other acute visits in the last {limits.recent_care_days:g} days")
    elif same:
        yield from_history(same[0], f"an acute visit for the same complaint {ago(case, same[0])}")
