"""A chart's Observations. They are most of it, so each is indexed at once but read only when asked for."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from math import inf
from operator import attrgetter, itemgetter

from mappers import resources as fhir
from mappers.context import Context
from mappers.facts import UNDATED, Reading
from mappers.meanings import codes_in
from mappers.memory import once
from mappers.modifiers import only_blocking
from mappers.parts import LABORATORY
from mappers.readings import clinical_time, read_observation
from mappers.timeline import Timeline
from mappers.times import NO_TIME, When

Entry = tuple[When, fhir.Observation]
_observation, _time = itemgetter(1), attrgetter("time")
STUDY_CATEGORIES = frozenset({"imaging", "procedure"})
STUDIES = frozenset({"imaging", "chest_radiograph", "ecg", "cardiac_test", "rhythm_monitor"})


class Observations:
    def __init__(self, context: Context, observations: Iterable[fhir.Observation]) -> None:
        self._context = context
        self._entries: list[Entry] = []
        self._by_concept: dict[str, list[list[Entry]]] = {}
        self._timeline = Timeline(self._entries)
        self._timelines: dict[str, Timeline[fhir.Observation]] = {}  # by concept
        self._read: dict[int, list[Reading]] = {}
        self._undated: list[fhir.Observation] = []
        self._by_link: dict[str | fhir.Reference, list[Entry]] = defaultdict(list)
        by_test: dict[fhir.Test, list[Entry]] = defaultdict(list)
        # This loop runs for most of a chart, so the usual case is decided without a call.
        patient, times, entries, by_link = context.patient_reference, context.times, self._entries, self._by_link
        for observation in observations:
            subject = observation.subject
            usual = observation.status == "final" and subject is not None and subject.reference == patient
            if not usual and not context.counts(observation):
                continue
            when = times[observation.effective_date_time]
            if when is None or when is NO_TIME:
                when = self._dated_otherwise(observation)
            entry = (when, observation)
            entries.append(entry)
            if (link := observation.encounter or observation.context) is not None:
                by_link[link.reference or link].append(entry)
            by_test[observation.test].append(entry)
            if observation.component:
                for component in observation.component:
                    by_test[component.test].append(entry)
        self._unmeasured: list[list[Entry]] = []
        for test, coded in by_test.items():
            meaning = context.meaning(test.code)
            if not meaning.measure and (not meaning.concepts or meaning.concepts & STUDIES):
                self._unmeasured.append(coded)
            for concept in meaning.concepts:
                self._by_concept.setdefault(concept, []).append(coded)

    def _dated_otherwise(self, observation: fhir.Observation) -> When:
        context = self._context
        when = context.when(observation, clinical_time(observation) or observation.issued)
        if when is NO_TIME:
            when = context.encounter_starts.get(context.encounter_of(observation), NO_TIME)
        if when == NO_TIME:
            self._undated.append(observation)
        return when

    def between(self, start: float, end: float = inf, encounters: frozenset[str] = frozenset()) -> list[Reading]:
        """The readings of that time, and earlier ones that refer to one of these encounters, oldest first."""
        found = [*self._timeline.overlapping(start, end), *self._linked_before(start, encounters)]
        return self._readings(map(_observation, found))

    def undated(self) -> list[Reading]:
        """Those with no time of their own, and none from an encounter."""
        return self._readings(self._undated)

    def of_studies(self) -> list[Reading]:
        """Those of scans, tracings and other tests that are no laboratory's, of any time, oldest first."""
        candidates = (observation for group in self._unmeasured for _, observation in group)
        return self._readings(filter(self._is_of_a_study, candidates))

    def worded_results(self) -> list[Reading]:
        """A laboratory's results in words whose test we do not know, of any time, oldest first."""
        candidates = (o for group in self._unmeasured for _, o in group if not o.value_quantity)
        return self._readings(o for o in candidates if not LABORATORY.isdisjoint(codes_in(o.category)))

    def _is_of_a_study(self, observation: fhir.Observation) -> bool:
        is_filed_so = not STUDY_CATEGORIES.isdisjoint(codes_in(observation.category))
        return is_filed_so or not STUDIES.isdisjoint(self._context.meaning(observation.code).concepts)

    def of_visit(self, concept: str, start: float, end: float, encounters: frozenset[str]) -> list[Reading]:
        """The same for one concept. A visit to which no pathway applies needs nothing else read."""
        if concept not in self._by_concept:
            return []
        found = [*self._of_concept(concept).overlapping(start, end), *self._linked_before(start, encounters)]
        return [reading for reading in self._readings(map(_observation, found)) if reading.is_a(concept)]

    def history(self, concept: str, start: float, end: float, *, newest_only: bool = False) -> list[Reading]:
        """One concept's readings of that time, oldest first.

        With `newest_only`, nothing is read from before the newest one that is sure to have had a result by the end.
        """
        if concept not in self._by_concept:
            return []
        entries = self._of_concept(concept).overlapping(start, end)
        if newest_only:
            entries.sort(key=lambda entry: entry[0][0], reverse=True)
            for when, observation in entries:
                if any(r.is_a(concept) and r.quoted and r.charted <= end for r in self._readings([observation])):
                    entries = [entry for entry in entries if entry[0][1] >= when[0]]
                    break
        return [reading for reading in self._readings(map(_observation, entries)) if reading.is_a(concept)]

    def newest_time(self) -> float:
        """A result counts once it is issued, which may be days after it was drawn."""
        read = self._context.times
        times = (max(when[0], (read[o.issued] or NO_TIME)[0]) for when, o in self._entries)
        return max(times, default=UNDATED)

    def _of_concept(self, concept: str) -> Timeline[fhir.Observation]:
        if concept not in self._timelines:
            self._timelines[concept] = Timeline(list(chain.from_iterable(self._by_concept[concept])))
        return self._timelines[concept]

    def _linked_before(self, start: float, encounters: frozenset[str]) -> list[Entry]:
        groups = [group for id in sorted(encounters) for group in self._by_encounter.get(id, ())]
        return [entry for group in groups for entry in group if entry[0][1] < start]

    @once
    def _by_encounter(self) -> dict[str, list[list[Entry]]]:
        groups: dict[str, list[list[Entry]]] = {}
        for linked in self._by_link.values():
            groups.setdefault(self._context.encounter_of(linked[0][1]), []).append(linked)
        return groups

    def _readings(self, observations: Iterable[fhir.Observation]) -> list[Reading]:
        readings: list[Reading] = []
        seen: dict[str, fhir.Observation] = {}
        for observation in observations:
            if seen.get(observation.id) == observation:  # one resource can come under two prefetch keys
                continue
            seen[observation.id] = observation
            if (read := self._read.get(id(observation))) is None:
                read = read_observation(self._context, observation)
                if (observation.modifier_extension or observation.component) and self._context.is_modified(observation):
                    read = list(map(only_blocking, read))
                self._read[id(observation)] = read
            readings += read
        return sorted(readings, key=_time) if len(readings) > 1 else readings
