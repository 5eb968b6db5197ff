"""Encounters, with their reasons."""

import re
from collections.abc import Iterator
from math import inf
from typing import Literal

from msgspec.structs import replace

from mappers import resources as fhir
from mappers.context import Context, source_of
from mappers.facts import HOUR, UNDATED, Diagnosis, Encounter, Meaning
from mappers.meanings import NO_MEANING

KINDS: dict[str, Literal["emergency", "observation", "inpatient"]] = {
    "inpatient_stay": "inpatient",
    "emergency_visit": "emergency",
    "observation_visit": "observation",
}
NOT_A_DIAGNOSIS = re.compile(r"\b(Observation|Procedure)/")
SEPARATE_ARRIVALS = 12 * HOUR
ENDED = frozenset({"finished", "completed", "discharged", "discontinued"})


def read_encounter(context: Context, encounter: fhir.Encounter) -> Encounter | None:
    status = encounter.status.lower()
    if not context.counts(encounter):
        return None
    period = encounter.period or fhir.Period()
    start = context.when(encounter, period.start)
    context.encounter_starts[encounter.id] = start
    end = context.end(encounter, period.end)
    end_is_missing = end == inf and status in ENDED
    references = [*encounter.reason_reference, *(entry.condition for entry in encounter.diagnosis if entry.condition)]
    source = source_of(encounter)
    return Encounter(
        source=source,
        meaning=NO_MEANING,
        time=start[0],
        until=start[1],
        id=encounter.id,
        kind=_kind(context, encounter),
        end=start[0] if end_is_missing else end,
        part_of=context.id_in(encounter.part_of),
        planned=status == "planned",
        end_is_missing=end_is_missing,
        end_is_vague=status in ENDED and 0 < len(period.end) <= len("2026-03-10"),
        reasons=tuple(
            Diagnosis(
                source=source,
                meaning=reason,
                time=start[0],
                until=start[1],
                charted=max(start[0], context.last_updated(encounter)),
                encounter=encounter.id,
            )
            for reason in _reasons(context, encounter, references)
        ),
        reason_sources=frozenset(f"Condition/{context.id_in(reference)}" for reference in references),
    )


def closed_by_the_next(encounters: list[Encounter]) -> list[Encounter]:
    """Nobody is in two emergency visits a day apart. One left open must not lend its results to the next."""
    arrivals = [encounter for encounter in encounters if encounter.kind == "emergency"]

    def closed(visit: Encounter) -> Encounter:
        if visit.kind != "emergency" or visit.time == UNDATED or not (visit.end == inf or visit.end_is_vague):
            return visit
        soonest = visit.time + (1 if visit.end_is_vague else SEPARATE_ARRIVALS)
        later = [e.time for e in arrivals if e.time >= soonest and e.part_of != visit.id and visit.part_of != e.id]
        return replace(visit, end=min([visit.end, *later]))

    return list(map(closed, encounters))


def _kind(context: Context, encounter: fhir.Encounter) -> Literal["emergency", "observation", "inpatient", "other"]:
    classes = encounter.class_
    if isinstance(classes, str):
        classes = fhir.EncounterClass(code=classes)
    concepts: set[str | None] = set()
    for entry in classes if isinstance(classes, tuple) else (classes,):
        codings: list[fhir.EncounterClass | fhir.Coding] = [entry, *entry.coding]
        for coding in codings:
            concepts |= context.terminology.code(coding.system, coding.code)
            by_spelling = context.terminology.visit_classes
            concepts.add(by_spelling.get(coding.code.lower()) or by_spelling.get(coding.display.lower()))
    return next((kind for concept, kind in KINDS.items() if concept in concepts), "other")


def _reasons(context: Context, encounter: fhir.Encounter, references: list[fhir.Reference]) -> Iterator[Meaning]:
    yield from map(context.meaning, (*fhir.each(encounter.reason_code), *fhir.each(encounter.reason)))
    for reference in references:
        contained = [inner for inner in encounter.contained if f"#{inner.id}" == reference.reference]
        if contained:
            yield from map(context.meaning, fhir.each(contained[0].code))
        elif context.id_in(reference) not in context.condition_ids and (
            reference.display or not NOT_A_DIAGNOSIS.search(reference.reference)
        ):
            # A Condition that we did not receive is known by its display, or else not at all.
            yield context.worded(reference.display)
