"""What reading any resource needs: whose it is, when it was, and what its codes mean."""

from datetime import UTC, tzinfo
from math import inf
from typing import TypedDict

from mappers import resources as fhir
from mappers.facts import UNDATED, Damage, Meaning
from mappers.records import Records
from mappers.terminology import NOTHING, Terminology
from mappers.times import EARLIEST, LATEST, NO_TIME, When, read_time, zone_of

VOID = frozenset({"entered-in-error", "cancelled", "refuted", "not-done", "not-taken"})
NO_MEANING = Meaning()
Charted = fhir.Clinical | fhir.Observation


class Stamp(TypedDict):
    source: str
    time: float
    until: float
    charted: float
    encounter: str


def source_of(resource: fhir.Resource | fhir.Observation) -> str:
    kind = type(resource).__name__
    return f"{kind}/{resource.id}" if resource.id else kind


def start_of(period: fhir.Period | None) -> str:
    return period.start or period.end if period else ""


def label_of(concept: fhir.Concept) -> str:
    return concept.text.strip() or next((coding.display for coding in concept.coding if coding.display), "")


def codes_in(status: fhir.Concepts | str) -> set[str]:
    """A status or flag in lower case, however it is written."""
    if isinstance(status, str):
        return {status.lower()} - {""}
    concepts = fhir.each(status)
    codes = {coding.code.lower() for concept in concepts for coding in concept.coding} - {""}
    return codes or {label_of(concept).lower() for concept in concepts} - {""}


class Context:
    def __init__(self, records: Records, terminology: Terminology, patient: fhir.Patient) -> None:
        self.records = records
        self.terminology = terminology
        self.zone = _zone(records)
        self.damage: set[Damage] = set()
        self.encounter_starts: dict[str, When] = {}
        self.condition_ids = {condition.id for condition in records.of(fhir.Condition)}
        self._patient = patient
        self._patient_ids = {patient.id, *(records.id_in(link.other.reference) for link in patient.link if link.other)}
        self._subjects: dict[str, bool] = {}
        self._ids: dict[str, str] = {}
        self._meanings: dict[tuple[fhir.Concept, bool], Meaning] = {}

    def counts(self, resource: Charted) -> bool:
        return resource.status.lower() not in VOID and self.is_patient(resource.subject)

    def is_patient(self, subject: fhir.Reference | None) -> bool:
        if subject is None or not (reference := subject.reference):
            return True
        if (known := self._subjects.get(reference)) is None:
            if "?identifier=" in reference:
                value = reference.rpartition("=")[2].rpartition("|")[2]
                known = any(identifier.value == value for identifier in self._patient.identifier)
            else:
                known = self.records.id_in(reference) in self._patient_ids
            self._subjects[reference] = known
        return known

    def id_in(self, reference: fhir.Reference | None) -> str:
        if reference is None:
            return ""
        if (found := self._ids.get(reference.reference)) is None:
            found = self._ids[reference.reference] = self.records.id_in(reference.reference)
        return found

    def encounter_of(self, resource: Charted) -> str:
        return self.id_in(resource.encounter or resource.context)

    def orders_in(self, based_on: tuple[fhir.Reference, ...]) -> tuple[str, ...]:
        return tuple(f"ServiceRequest/{self.id_in(reference)}" for reference in based_on)

    def when(self, resource: Charted, text: str) -> When:
        """A time that cannot be read might be today, so it counts as damage."""
        if not text:
            return NO_TIME
        try:
            when = read_time(text, self.zone)
        except ValueError:
            kind = type(resource).__name__
            self.damage.add(Damage(source=source_of(resource), meaning=NO_MEANING, kind=kind, classified=False))
            return NO_TIME
        return when if EARLIEST < when[0] < LATEST else NO_TIME

    def when_if_readable(self, text: str) -> When:
        try:
            when = read_time(text, self.zone)
        except ValueError:
            return NO_TIME
        return when if EARLIEST < when[0] < LATEST else NO_TIME

    def end(self, resource: Charted, text: str) -> float:
        """The last moment that an end may mean; infinite if there is none."""
        until = self.when(resource, text)[1]
        return inf if until == UNDATED else until

    def stamp(self, resource: Charted, clinical: str, recorded: str = "") -> Stamp:
        """Its clinical time, else the time of recording, else the start of its own encounter."""
        encounter = self.encounter_of(resource)
        happened, noted = self.when(resource, clinical), self.when(resource, recorded)
        if happened is NO_TIME:
            happened = self.encounter_starts.get(encounter, NO_TIME) if noted is NO_TIME else noted
        time, until = happened
        if time < noted[1] < until:  # "2026", recorded in March, was no later than March
            until = noted[1]
        return Stamp(
            source=source_of(resource), time=time, until=until, charted=max(until, noted[1]), encounter=encounter
        )

    def meaning(self, concept: fhir.Concept | None, *, procedure: bool = False) -> Meaning:
        if concept is None:
            return NO_MEANING
        if (found := self._meanings.get((concept, procedure))) is None:
            found = self._meanings[concept, procedure] = self._meaning(concept, procedure)
        return found

    def _meaning(self, concept: fhir.Concept, procedure: bool) -> Meaning:
        terminology = self.terminology
        label = label_of(concept)
        codings = [(terminology.system(c.system), c) for c in concept.coding if c.code]
        coded = [terminology.code(coding.system, coding.code, procedure) for _, coding in codings]
        concepts = NOTHING.union(*coded)
        named = terminology.label_parts(label)
        label = label or (f"code {codings[0][1].code}" if codings else "")
        if not concepts:
            parts = list(named)
        elif concept.text and all(found for _, found in named):
            parts = [(label, concepts), *named]  # the text can say more than the code
        else:
            parts = [(label, concepts)]
        # ICD often says more than the SNOMED CT code beside it: diabetes, but with ketoacidosis.
        parts += [
            (label, found) for (system, _), found in zip(codings, coded, strict=True) if system in ("icd10", "icd9")
        ]
        if not parts and (codings or not label):
            parts = [(label, NOTHING)]
        codes = tuple(f"{system}|{coding.code}" for system, coding in codings)
        return Meaning(label, concepts.union(*(found for _, found in parts)), tuple(dict.fromkeys(parts)), codes)

    def worded(self, text: str) -> Meaning:
        return self.meaning(fhir.Concept(text=text))


def _zone(records: Records) -> tzinfo:
    """The offset of the newest encounter, or failing that of a reading."""
    starts = [encounter.period.start for encounter in records.of(fhir.Encounter) if encounter.period]
    readings = (observation.effective_date_time for observation in records.of(fhir.Observation)[:20])
    return next(filter(None, map(zone_of, (*sorted(starts, reverse=True), *readings))), UTC)
