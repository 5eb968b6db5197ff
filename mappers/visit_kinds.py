"""Whether an Encounter is an emergency visit, an observation, a hospital stay or none of these."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from mappers import resources as fhir
from mappers.facts import VisitKind
from mappers.options import NO_CLASS
from mappers.terminology import VISIT_CONCEPTS, Terminology, read_toml

# Where codings disagree the first of these wins, so that an admitted patient is never taken for an emergency one.
PRECEDENCE: tuple[VisitKind, ...] = ("inpatient", "emergency", "observation", "other")
UNDER_WAY = frozenset({"arrived", "triaged", "in-progress"})
Class = fhir.EncounterClass | tuple[fhir.EncounterClass, ...] | str


class Letters(msgspec.Struct):
    systems: frozenset[str]
    kinds: dict[str, VisitKind]


class Epic(msgspec.Struct):
    class_system: str
    paperwork_classes: frozenset[str]
    contact_type_system: str
    hospital_contact: str


class Table(msgspec.Struct):
    patient_class_systems: tuple[str, ...]
    words: dict[VisitKind, list[str]]
    letters: Letters
    epic: Epic


TABLE = msgspec.convert(read_toml("visit-classes.toml"), Table)
BY_WORD = {word: kind for kind, words in TABLE.words.items() for word in words}


class Classed(NamedTuple):
    kind: VisitKind
    if_open: VisitKind  # its kind while it is under way
    # The keys under which a site would give its kind.
    codes: tuple[str, ...]

    def kind_of(self, encounter: fhir.Encounter) -> VisitKind:
        return self.if_open if is_open(encounter) else self.kind


def is_open(encounter: fhir.Encounter) -> bool:
    return encounter.status.lower() in UNDER_WAY and not (encounter.period and encounter.period.end)


def classify(terminology: Terminology, given: Class, types: fhir.Concepts) -> Classed:
    classes, typed = list(_classes(given)), list(_codings(fhir.each(types)))
    patient_classes = list(filter(_is_patient_class, typed))
    paperwork = list(filter(_is_paperwork, (*classes, *typed)))
    # Epic's class is the same for every kind, so a type leads.
    keys = (f"{coding.system}|{coding.code}" for coding in paperwork or patient_classes or classes if coding.code)
    codes = tuple(dict.fromkeys(keys)) or (NO_CLASS,)
    kinds = {_by_site(terminology, coding) or _by_table(coding) for coding in (*classes, *patient_classes)}
    kinds |= {_by_site(terminology, coding) for coding in typed}
    kind: VisitKind = next((kind for kind in PRECEDENCE if kind in kinds), "unknown")
    if all(_by_site(terminology, coding) for coding in paperwork):
        return Classed(kind, kind, codes)
    # One that says both that it is paperwork and that a patient is in the hospital now may be either.
    return Classed("other", "other" if kind in ("other", "unknown") else "unknown", codes)


def _classes(given: Class) -> Iterator[fhir.Coding]:
    """R4 has a Coding here, R5 a list of concepts, and some servers a bare word."""
    if isinstance(given, str):
        given = fhir.EncounterClass(code=given)
    for entry in fhir.each(given) or (fhir.EncounterClass(),):
        yield from entry.coding or (fhir.Coding(entry.system, entry.code, entry.display),)


def _codings(concepts: Iterable[fhir.Concept]) -> Iterator[fhir.Coding]:
    for concept in concepts:
        yield from (fhir.Coding(c.system, c.code, c.display or concept.text) for c in concept.coding)


def _is_patient_class(coding: fhir.Coding) -> bool:
    return coding.system.lower().endswith(TABLE.patient_class_systems)


def _is_paperwork(coding: fhir.Coding) -> bool:
    epic = TABLE.epic
    if coding.system.endswith(epic.class_system):
        return coding.code in epic.paperwork_classes
    return coding.system.endswith(epic.contact_type_system) and coding.code not in (epic.hospital_contact, "")


def _by_site(terminology: Terminology, coding: fhir.Coding) -> VisitKind | None:
    key = f"{coding.system}|{coding.code}" if coding.code else NO_CLASS if not coding.display else ""
    concepts = terminology.code(coding.system, coding.code)
    by_concept = (kind for concept, kind in VISIT_CONCEPTS.items() if concept in concepts)
    return terminology.options.visit_codes.get(key) or next(by_concept, None)


def _by_table(coding: fhir.Coding) -> VisitKind | None:
    code = coding.code.strip().lower()
    by_letter = TABLE.letters.kinds.get(code) if coding.system.lower() in TABLE.letters.systems else None
    return by_letter or BY_WORD.get(code) or BY_WORD.get(coding.display.strip().lower())
