"""What stands in the margins of an open visit: a planned bed, the level of triage, and words in extensions."""

import re
from collections.abc import Iterator

from mappers import resources as fhir
from mappers.context import Context
from mappers.facts import Aside, Meaning
from mappers.meanings import codes_in, label_of
from mappers.visit_kinds import is_open

NOT_YET_THERE = frozenset({"planned", "reserved"})
# A room can have any name, so only these are known not to be the emergency department's.
UPSTAIRS = re.compile(r"\b([a-z]{0,2}icu|ccu|intensive care|coronary care|step.?down|cath lab)\b", re.IGNORECASE)
RESUSCITATION = re.compile(r"resus|trauma|critical", re.IGNORECASE)
# The first of five levels of triage. The second is usual for chest pain.
IMMEDIATE = re.compile(r"^(?:[a-z]+\W+){0,3}(?:1|i)\b(?!\s*[-–]\s*\d)|(?<!non.)\bimmediate\b|resus", re.IGNORECASE)
# Vendors put all manner of filing in extensions, so only a sentence counts, or one of these.
NOT_FILING = re.compile(r"accident|collision|assault|overdos|suicid|involuntar|custody|danger to", re.IGNORECASE)
WORDS_IN_A_SENTENCE = 7


def read_visit_margins(context: Context, patient: fhir.Patient) -> Iterator[Aside]:
    """Where a finished visit's patient went is hindsight, which must not flatter a validation."""
    for visit in filter(is_open, context.records.of(fhir.Encounter)):
        if context.counts(visit):
            yield from _of_visit(context, visit, patient)


def _of_visit(context: Context, visit: fhir.Encounter, patient: fhir.Patient) -> Iterator[Aside]:
    found = list(_destinations(visit))
    if visit.priority and IMMEDIATE.search(level := _label_or_code(visit.priority)):
        found.append(("triage level", level))
    for text in _words_in(visit.extension):
        if NOT_FILING.search(text) or len(text.split()) >= WORDS_IN_A_SENTENCE:
            found.append(("noted on the visit", text))
    found += [("noted on the patient", text) for text in _words_in(patient.extension) if NOT_FILING.search(text)]
    for name, words in found:
        stamp = context.stamp(visit, "")
        stamp["encounter"] = visit.id
        stamp["time"], stamp["until"] = context.encounter_starts[visit.id]
        stamp["charted"] = max(stamp["charted"], stamp["until"])
        yield Aside(**stamp, meaning=Meaning(label=words), kind="Encounter", name=name)


def _destinations(visit: fhir.Encounter) -> Iterator[tuple[str, str]]:
    has_moved = any(entry.status.lower() == "completed" for entry in fhir.each(visit.location))
    for entry in fhir.each(visit.location):
        status, place = entry.status.lower(), entry.location.display if entry.location else ""
        is_escalated = UPSTAIRS.search(place) or (has_moved and RESUSCITATION.search(place))
        if status in NOT_YET_THERE:
            yield "bed planned", place
        elif status != "completed" and is_escalated:
            yield "moved to", place
    if plan := visit.hospitalization:
        if (coded := plan.discharge_disposition) and (said := _label_or_code(coded)):
            yield "disposition", said
        if plan.destination:
            yield "destination", plan.destination.display


def _words_in(extensions: tuple[fhir.WordedExtension, ...]) -> Iterator[str]:
    """Oracle Health sends a name beside its value, as in "Accident Related Visit" and "No"."""
    for extension in extensions:
        if not any(_value_of(part).lower() in ("no", "none", "false") for part in extension.extension):
            yield _value_of(extension)
            yield from _words_in(extension.extension)


def _value_of(extension: fhir.WordedExtension) -> str:
    coded = extension.value_codeable_concept
    return label_of(coded) if coded else extension.value_string


def _label_or_code(concept: fhir.Concept) -> str:
    return label_of(concept) or " ".join(codes_in(concept))
