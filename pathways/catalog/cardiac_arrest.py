"""The outlook after an out-of-hospital cardiac arrest. It never suggests discharge, or limiting care."""

from collections.abc import Iterator

from msgspec.structs import replace

from mappers.facts import HOUR, Diagnosis, Fact
from pathways.assessment import Assessment, Evidence
from pathways.concepts import ARREST, group
from pathways.engine.pathway import Pathway
from pathways.engine.workup import Workup
from pathways.options import PathwayOptions
from pathways.record.case import Case
from pathways.record.picking import first, of_kind
from pathways.record.visit import ACUTE_FOR
from pathways.sources import CONDITIONS, DOSES, Source, in_visit, observed, shown_by, source
from riskmodels.inputs import boolean

COMATOSE = boolean("comatose", "comatose", "Comatose after return of circulation.")
CIRCULATION_RETURNED = boolean("circulation_returned", "circulation returned", "Spontaneous circulation has returned.")
TRAUMATIC = boolean("traumatic_arrest", "traumatic arrest", "The arrest was caused by trauma.")
IN_HOSPITAL = boolean("in_hospital_arrest", "in-hospital arrest", "The arrest began inside a hospital.")
WITNESSED = group("arrest_witnessed_lay", "arrest_witnessed_clinician")
ROSC = group("rosc_yes")


def _arrests(case: Case) -> list[Diagnosis]:
    return [arrest for arrest in of_kind(case.diagnoses.new_in_visit, ARREST) if case.within(arrest, ACUTE_FOR)]


def _saying(case: Case, kinds: frozenset[str]) -> list[Fact]:
    """Ambulance records arrive as Observations, with the finding in the code or in the value."""
    readings = [r for r in case.results.visible if r.finding and r.finding.concepts & kinds]
    return [*of_kind(case.diagnoses.of_visit, kinds), *readings]


def either(yes: frozenset[str], no: frozenset[str]) -> Source:
    @source(CONDITIONS)
    def read(case: Case) -> Evidence | None:
        so, not_so = _saying(case, yes), _saying(case, no)
        return None if so and not_so else shown_by(so) or shown_by(not_so, False)

    return read


@source()
def circulation_returned(case: Case) -> Evidence | None:
    signs = [
        r
        for name in ("heart_rate", "systolic_bp")
        for r in case.results.for_scoring(name)
        if r.amount and r.amount.low > 0
    ]
    return shown_by([*signs, *_saying(case, ROSC)], origin="derived")


@source(CONDITIONS)
def in_hospital(case: Case) -> Evidence | None:
    arrests = _arrests(case)
    on_the_ward = case.visit.inpatient and all(a.has_onset and a.time > case.visit.start + HOUR for a in arrests)
    if _saying(case, group("out_of_hospital_arrest")):
        return None
    return shown_by(_saying(case, group("in_hospital_arrest")) or (arrests if on_the_ward else []))


@source(DOSES)
def epinephrine(case: Case) -> Evidence | None:
    """The ambulance crew's doses are seldom charted, so none found says nothing."""
    return shown_by([dose for dose in of_kind(case.doses, group("epinephrine")) if case.visit.holds(dose, HOUR)])


def why_silent(workup: Workup) -> str | None:
    case = workup.case
    if not (case.visit.acute or case.visit.inpatient):
        return "no emergency or inpatient visit is open"
    if not _arrests(case):
        return "no cardiac arrest is charted in the last 72 hours of this visit"
    if case.moment.occasion != "discharge" and (workup.value(TRAUMATIC.name) or workup.value(IN_HOSPITAL.name)):
        return "the arrest was traumatic or in a hospital"
    return None


def conclude(workup: Workup) -> Assessment:
    if workup.case.moment.occasion == "discharge":  # of any kind, and with no figure
        return replace(workup.assessment("concern", ask=(), warning=True), results={}, unknown=())
    if (by_crew := workup.evidence("witnessed_by_ems")) and by_crew.value:
        workup.assume("witnessed", by_crew)
    comatose = workup.value(COMATOSE.name)
    shown = ("ohca-tree", "miracle2") if comatose else ("ohca-tree",)
    ask = [name for id in shown for name in workup.results[id].unknown]
    if not (comatose or workup.evidence(CIRCULATION_RETURNED.name)):
        ask.append(CIRCULATION_RETURNED.name)
    if comatose is None and workup.value(CIRCULATION_RETURNED.name):
        ask.append(COMATOSE.name)
    return workup.assessment("estimate", ask=ask, shown=shown)


def decides(_: PathwayOptions) -> Iterator[str]:
    yield "It gives an estimate. It never suggests discharge, or limiting care."
    yield "It shows the arrest tree, and also MIRACLE2 once a clinician answers that the patient is comatose."
    yield "At the moment of discharge, an arrest of any kind within those hours gives a warning with no figure."


PATHWAY = Pathway(
    id="cardiac-arrest",
    title="Cardiac arrest: outlook",
    subject="cardiac arrest",
    rank=10,
    scope="acute",
    occasions=("view", "discharge"),
    triggers=ARREST,
    speaks="For 72 hours after an arrest of this visit, unless it is known to be traumatic or in a hospital.",
    decides=decides,
    reads=(
        "The pH is the visit's first. Any charted pulse or pressure shows that circulation has returned.",
        "An ambulance crew's doses are seldom charted, so epinephrine stays unknown unless a dose is.",
    ),
    models=("ohca-tree", "miracle2"),
    sources={
        "shockable_rhythm": either(group("arrest_first_rhythm_shockable"), group("arrest_first_rhythm_nonshockable")),
        "witnessed": either(WITNESSED, group("arrest_unwitnessed")),
        "witnessed_by_ems": either(group("arrest_witnessed_clinician"), group("arrest_unwitnessed")),
        "ph": in_visit("ph", first),
        "epinephrine": epinephrine,
        CIRCULATION_RETURNED.name: circulation_returned,
        TRAUMATIC.name: Source(lambda case: shown_by(_saying(case, group("traumatic_arrest")))),
        IN_HOSPITAL.name: in_hospital,
    },
    questions=(CIRCULATION_RETURNED, COMATOSE, TRAUMATIC, IN_HOSPITAL),
    also_needs=(observed("ph"),),
    explains=ARREST,
    why_silent=why_silent,
    conclude=conclude,
)
