"""What reading any resource needs: whose it is, when it was, and what it refers to."""

from datetime import tzinfo
from math import inf

from mappers import resources as fhir
from mappers.blanks import blanks_for
from mappers.facts import UNDATED, Damage, DatedBy, Meaning, Stamp
from mappers.meanings import NO_MEANING, meanings_in
from mappers.memory import once
from mappers.modifiers import has_modifier, unknown_modifier
from mappers.records import Records
from mappers.terminology import Terminology
from mappers.times import NO_TIME, Times, When
from mappers.values import SEXES
from mappers.visit_kinds import Classed
from mappers.zones import doubt_about_dates

VOID = frozenset({"entered-in-error", "cancelled", "refuted", "not-done"})
NOT_ORDERED = frozenset({"proposal", "option"})  # intents
UNCODED = fhir.Concept()
Charted = fhir.Clinical | fhir.Observation


def source_of(resource: fhir.Resource | fhir.Observation) -> str:
    kind = type(resource).__name__
    return f"{kind}/{resource.id}" if resource.id else kind


def start_of(period: fhir.Period | None) -> str:
    return period.start or period.end if period else ""


def _identifier_in(reference: fhir.Reference) -> str:
    """The business identifier that stands in place of an id."""
    if "?identifier=" in reference.reference:
        return reference.reference.rpartition("=")[2].rpartition("|")[2]
    return reference.identifier.value if reference.identifier and not reference.reference else ""


class Context:
    def __init__(self, records: Records, terminology: Terminology, patient: fhir.Patient, zone: tzinfo) -> None:
        self.records = records
        self.terminology = terminology
        self.sex = patient.gender.lower()
        self.zone = zone
        self._zone_doubt = 0 if terminology.options.time_zone else doubt_about_dates(zone)
        self.damage: set[Damage] = set()
        self.encounter_starts: dict[str, When] = {}
        self.seen_at: dict[str, float] = {}  # source → when a clinician is known to have had it in view
        self.condition_ids = {condition.id for condition in records.of(fhir.Condition)}
        self.patient_reference = f"Patient/{patient.id}"
        self._patient_ids = {patient.id, *(records.id_in(link.other.reference) for link in patient.link if link.other)}
        self._patient_identifiers = {identifier.value for identifier in patient.identifier}
        self._ids: dict[str, str] = {}
        self.meanings = meanings_in(terminology)
        self.blanks = blanks_for(self.meanings, self.sex if self.sex in SEXES else "")
        self.times = Times(self.zone)

    def counts(self, resource: Charted) -> bool:
        return resource.status.lower() not in VOID and self.is_patient(resource.subject)

    def modifier_of(self, resource: fhir.Resource | fhir.Observation) -> str | None:
        return unknown_modifier(resource, self.terminology.options.harmless_modifiers)

    def is_modified(self, resource: fhir.Resource | fhir.Observation) -> bool:
        return has_modifier(resource) and self.modifier_of(resource) is not None

    def is_patient(self, subject: fhir.Reference | None) -> bool:
        if subject is None or subject.reference == self.patient_reference:
            return True
        if identifier := _identifier_in(subject):
            return identifier in self._patient_identifiers or not self._patient_identifiers
        return not subject.reference or self.id_in(subject) in self._patient_ids

    def id_in(self, reference: fhir.Reference | None) -> str:
        if reference is None:
            return ""
        if (found := self._ids.get(reference.reference)) is not None:
            return found
        if identifier := _identifier_in(reference):
            return self._encounters_by_identifier.get(identifier, "")
        found = self.records.id_in(reference.reference)
        if reference.reference:
            self._ids[reference.reference] = found
        return found

    @once
    def _encounters_by_identifier(self) -> dict[str, str]:
        return {own.value: e.id for e in reversed(self.records.of(fhir.Encounter)) for own in e.identifier}

    def encounter_of(self, resource: Charted) -> str:
        return self.id_in(resource.encounter or resource.context)

    def sources_in(self, kind: str, references: tuple[fhir.Reference, ...]) -> tuple[str, ...]:
        return tuple([f"{kind}/{self.id_in(reference)}" for reference in references]) if references else ()

    def when(self, resource: Charted, text: str) -> When:
        """A time that cannot be read might be today, so it counts as damage."""
        if when := self.times[text]:
            return when
        kind = type(resource).__name__
        self.damage.add(Damage(source=source_of(resource), meaning=NO_MEANING, kind=kind, classified=False))
        return NO_TIME

    def end(self, resource: Charted, text: str) -> float:
        """The last moment that an end may mean; infinite if there is none."""
        return inf if not text or (until := self.when(resource, text)[1]) == UNDATED else until

    def last_updated(self, resource: Charted) -> float:
        return (self.times[resource.meta.last_updated] or NO_TIME)[1] if resource.meta else UNDATED

    def stamp(self, resource: Charted, clinical: str, recorded: str = "") -> Stamp:
        """Its clinical time, else the time of recording, else the start of its own encounter."""
        encounter = self.id_in(resource.encounter or resource.context)
        happened = self.times[clinical] or self.when(resource, clinical)
        noted = self.times[recorded] or self.when(resource, recorded)
        charted = noted[1]
        dated_by: DatedBy = "event"
        if happened is NO_TIME and noted is not NO_TIME:
            happened, dated_by = noted, "recording"
        elif happened is NO_TIME:
            happened, dated_by = self.encounter_starts.get(encounter, NO_TIME), "encounter"
            charted = self.last_updated(resource)
        time, until = happened
        if time < noted[1] < until:  # "2026", recorded in March, was no later than March
            until = noted[1]
        source, charted = source_of(resource), charted if charted > until else until
        if happened[0] < happened[1] or noted[0] < noted[1]:
            charted += 0 if noted[0] == noted[1] != UNDATED else self._zone_doubt
            if source in self.seen_at:
                charted = min(charted, max(self.seen_at[source], time, noted[0], self.last_updated(resource)))
        return {
            "source": source,
            "time": time,
            "until": until,
            "zone_doubt": self._zone_doubt if time < until else 0,
            "charted": charted,
            "encounter": encounter,
            "dated_by": dated_by,
        }

    def stamp_unrecorded(self, resource: Charted, clinical: str) -> Stamp:
        """With no time of recording. It may have been charted long after it happened, and after an answer."""
        stamp = self.stamp(resource, clinical)
        if resource.meta:
            stamp["charted"] = max(stamp["charted"], self.last_updated(resource))
        return stamp

    def meaning(self, concept: fhir.Concept | None, *, procedure: bool = False) -> Meaning:
        if concept is None:
            return NO_MEANING
        return (self.meanings.of_procedure if procedure else self.meanings.of_code)[concept]

    def work(self, code: fhir.Concept | None, categories: fhir.Concepts) -> Meaning:
        return self.meanings.of_work[code or UNCODED, *fhir.each(categories)]

    def indications(self, work: fhir.ServiceRequest | fhir.Procedure | fhir.DrugUse) -> tuple[Meaning, ...]:
        """A Condition that it refers to speaks for itself, if we have it."""
        if not (work.reason_code or work.reason_reference):
            return ()
        named = (ref.display for ref in work.reason_reference if self.id_in(ref) not in self.condition_ids)
        return *map(self.meaning, fhir.each(work.reason_code)), *map(self.worded, filter(None, named))

    def classed(self, encounter: fhir.Encounter) -> Classed:
        return self.meanings.of_class[encounter.class_, encounter.type]

    def worded(self, text: str) -> Meaning:
        return self.meaning(fhir.Concept(text=text))
