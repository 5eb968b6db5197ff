"""The visit's results and vital signs, in lists that are named for their use.

Doubt can block, but never reassure. So a score reads only what is sure, and a gate reads more.
"""

from math import inf
from operator import attrgetter
from typing import TYPE_CHECKING

from mappers.facts import DAY, UNDATED, YEAR, Amount, Reading
from mappers.memory import once
from mappers.units import MEASURES
from pathways.record.picking import Facts, latest
from pathways.record.visit import LEAD_IN, ON_ARRIVAL

if TYPE_CHECKING:
    from pathways.record.case import Case

RECENT = 90 * DAY
_amount, _low, _high = attrgetter("amount"), attrgetter("low"), attrgetter("high")


class Results:
    def __init__(self, case: "Case") -> None:
        self._case = case
        self._observations = case.chart.observations
        self._baselines: dict[object, list[Reading]] = {}
        self.entered: list[Reading] = []  # set before anything else is asked

    @once
    def with_pending(self) -> list[Reading]:
        """Every entry of this visit, even one with no result yet, oldest first."""
        case, visit = self._case, self._case.visit
        near = self._observations.between(visit.since(LEAD_IN), case.horizon_for_dates, visit.encounters)
        return [r for r in case.known(near) if r.encounter in visit.encounters or self.is_of_visit(r)]

    def is_of_visit(self, reading: Reading) -> bool:
        return self._case.visit.holds(reading, LEAD_IN if reading.laboratory else ON_ARRIVAL)

    @once
    def of_studies(self) -> list[Reading]:
        """Those of scans, tracings and the like, of any time."""
        case = self._case
        return [reading for reading in case.known(self._observations.of_studies()) if case.was_written(reading.issued)]

    @once
    def study_sources(self) -> frozenset[str]:
        return frozenset(reading.source for reading in self.of_studies)

    @once
    def visible(self) -> Facts[Reading]:
        """Those that a clinician can see, whether or not we can read them, and those typed in."""
        charted = [r for r in self.with_pending if (r.quoted or r.has_result) and self.is_issued(r)]
        return Facts(sorted([*charted, *self.entered], key=attrgetter("time")) if self.entered else charted)

    @once
    def measures(self) -> frozenset[str]:
        return frozenset(map(attrgetter("measure"), self.visible))

    @once
    def unreadable(self) -> list[Reading]:
        return [reading for reading in self.visible if reading.amount is None and reading.unreadable]

    @once
    def undated(self) -> list[Reading]:
        """Those that nothing places in time, so that they may be of this visit."""
        visit = self._case.visit
        unplaced = (r for r in self._observations.undated() if r.has_result and r.encounter not in visit.encounters)
        return [r for r in unplaced if r.charted == UNDATED or r.charted >= visit.since(LEAD_IN)]

    @once
    def recent(self) -> list[Reading]:
        """Every result of the last months, in a visit or not, and the undated ones."""
        case = self._case
        near = case.known(self._observations.between(case.now - RECENT, case.horizon_for_dates))
        return [*self.undated, *(reading for reading in near if reading.has_result and self.is_issued(reading))]

    def visible_as(self, concept: str) -> list[Reading]:
        """Those of one concept. This reads no other entry, so it is cheap for a visit to which nothing applies."""
        case, visit = self._case, self._case.visit
        near = self._observations.of_visit(concept, visit.since(ON_ARRIVAL), case.horizon_for_dates, visit.encounters)
        return [reading for reading in self._with_a_value(near) if visit.holds(reading, ON_ARRIVAL)]

    def is_issued(self, reading: Reading) -> bool:
        return not reading.laboratory or self._case.has_happened(reading.issued)

    @once
    def by_test(self) -> list[list[Reading]]:
        """The visible ones. One known only by its name, or of no known time, stands apart and is never superseded."""
        tests: dict[object, list[Reading]] = {}
        for reading in self.visible:
            is_sure = reading.measure and (reading.entered or not reading.by_name)
            test: object = reading.measure if is_sure else reading.meaning.codes or reading.label
            if reading.laboratory and reading.dated_by == "encounter":
                test = (test, reading.source)
            tests.setdefault(test, []).append(reading)
        return list(tests.values())

    def for_scoring(self, measure: str) -> list[Reading]:
        """The readable values that are surely of this measure and this visit, oldest first."""
        return self._by_measure[0].get(measure, [])

    def for_blocking(self, measure: str) -> list[Reading]:
        """The same, with the doubtful ones: known by name alone, typed in, or taken just before the visit."""
        return self._by_measure[1].get(measure, [])

    @once
    def spans(self) -> dict[str, Amount]:
        """From the lowest to the highest of those, by measure. A limit that a span passes, each value in it does."""
        spans: dict[str, Amount] = {}
        for measure, readings in self._by_measure[1].items():
            amounts: list[Amount] = list(map(_amount, readings))
            spans[measure] = Amount(min(map(_low, amounts)), max(map(_high, amounts)))
        return spans

    def latest_for_blocking(self, measure: str) -> list[Reading]:
        """The values that still stand. A doubtful one never supersedes a sure one."""
        sure, every = self.for_scoring(measure), self.for_blocking(measure)
        if len(every) < 2:
            return every
        if MEASURES[measure].laboratory:
            tests = (series for series in self.by_test if series[0].measure == measure)
            return [r for series in tests if not self.is_rechecked(series[-1]) for r in standing(series) if r.amount]
        newest = latest(sure)
        return newest if len(every) == len(sure) else newest + [r for r in latest(every) if r not in newest]

    def is_rechecked(self, reading: Reading) -> bool:
        """A bedside potassium is often hemolyzed. Known by name alone, it gives way to a later one with a code."""
        if reading.measure != "potassium" or not reading.by_name or reading.dated_by != "event":
            return False
        later = (r for r in self.for_scoring("potassium") if r.time - r.zone_doubt > reading.until + reading.zone_doubt)
        return any(r.final and r.dated_by == "event" for r in later)

    @once
    def _by_measure(self) -> tuple[dict[str, list[Reading]], dict[str, list[Reading]]]:
        sure: dict[str, list[Reading]] = {}
        every: dict[str, list[Reading]] = {}
        printed = list(self._case.studies.printed_values())
        for reading in sorted([*self.visible, *printed], key=attrgetter("time")) if printed else self.visible:
            if reading.amount:
                every.setdefault(reading.measure, []).append(reading)
                if not reading.by_name and (reading.laboratory or self._case.visit.holds(reading)):
                    sure.setdefault(reading.measure, []).append(reading)
        return sure, every

    def history(self, concept: str, look_back: float) -> list[Reading]:
        """The results of that much time, in a visit or not, oldest first."""
        case = self._case
        return self._with_a_value(self._observations.history(concept, case.now - look_back, case.horizon_for_dates))

    def latest_in_history(self, concept: str, look_back: float, before: float = inf) -> list[Reading]:
        """The latest of those. Only these are read, however long the history."""
        start, end = self._case.now - look_back, min(self._case.horizon, before)
        return latest(self._with_a_value(self._observations.history(concept, start, end, newest_only=True)))

    def baseline(self, current: Reading) -> list[Reading]:
        """The last value before the visit, within a year. The referring clinic's may be abnormal already, so also the
        last from before the day that led up to the visit."""
        ends = tuple(min(self._case.visit.start - lead_in, current.time - 1) for lead_in in (ON_ARRIVAL, LEAD_IN))
        if (key := (current.measure, ends)) not in self._baselines:
            self._baselines[key] = [r for end in ends for r in self.latest_in_history(current.measure, YEAR, end)]
        return self._baselines[key].copy()

    def _with_a_value(self, readings: list[Reading]) -> list[Reading]:
        return [r for r in self._case.known(readings) if r.quoted and self.is_issued(r)]


def standing(series: list[Reading]) -> list[Reading]:
    """The latest of one test. A typed value never supersedes a measured one."""
    newest = latest(series)
    if not any(reading.entered for reading in newest):
        return newest
    return list(dict.fromkeys([*latest([reading for reading in series if not reading.entered]), *newest]))
