"""Keeps the work for each visit from growing with the number of visits before it.

An assessment reads every entry of the last few days, and counts the visits of the last weeks. Of older entries it
asks only whether there is any of some sort, and when the first or the latest was. So where an old entry has many
repeats, the extremes in time stand for them all.
"""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from math import isfinite
from typing import Any

from mappers.chart import Chart
from mappers.facts import DAY, UNDATED, Diagnosis, Encounter, Fact, Procedure
from pathways.limits import LIMITS
from pathways.record.visit import ACUTE_FOR

MANY_VISITS = 25
"""With fewer, the whole chart is no slower."""
READ_IN_FULL = 7 * DAY
VISITS_COUNTED = LIMITS["recent_care_days"].most * DAY
AHEAD = ACUTE_FOR + DAY
LISTS = ("encounters", "diagnoses", "drugs", "doses", "procedures", "orders", "called_off", "reports", "answers")
TIMES = frozenset(
    {"time", "until", "charted", "end", "ended", "issued", "due", "inpatient_from", "begins", "expires", "remarked"}
)
IDS = frozenset({"source", "id", "encounter", "part_of", "reason_sources", "results", "orders", "parents", "covers"})
PARTICULARS = TIMES | IDS | {"own_dates", "reasons"}
"""What tells one repeat from the next without changing what it says."""


class LongChart:
    """One patient's chart for each of their visits, taken in order."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        cited_at = _last_cited(chart.encounters)
        self._histories = {
            name: _History(getattr(chart, name), cited_at, VISITS_COUNTED if name == "encounters" else READ_IN_FULL)
            for name in LISTS
        }

    def for_visit(self, visit: Encounter) -> Chart:
        lists: dict[str, Any] = {name: history.at(visit.time) for name, history in self._histories.items()}
        return replace(self._chart, **lists)


def _last_cited(encounters: Sequence[Encounter]) -> dict[str, float]:
    """By source, the start of the last encounter that is it or refers to it. However old, it belongs to that visit."""
    cited_at: dict[str, float] = {}
    for encounter in sorted(encounters, key=lambda encounter: encounter.time):
        sources = (encounter.source, f"Encounter/{encounter.part_of}", *encounter.reason_sources)
        cited_at |= dict.fromkeys(sources, encounter.time)
    cited_at.pop("Encounter/", None)
    return cited_at


class _History:
    def __init__(self, facts: Sequence[Fact], cited_at: dict[str, float], in_full: float) -> None:
        self._facts = facts
        self._in_full = in_full
        self._cited_at = cited_at
        self._to_come = sorted(((_known_from(fact), place) for place, fact in enumerate(facts)), reverse=True)
        self._recent: list[tuple[float, int]] = []  # a heap, by when each stops being recent
        self._extremes: defaultdict[Hashable, dict[str, int]] = defaultdict(dict)  # by sort

    def at(self, time: float) -> list[Fact]:
        while self._to_come and self._to_come[-1][0] <= time + AHEAD:
            _, place = self._to_come.pop()
            heapq.heappush(self._recent, (self._last_touched(self._facts[place]), place))
        while self._recent and self._recent[0][0] < time - self._in_full:
            self._keep_if_extreme(heapq.heappop(self._recent)[1])
        old = {place for extremes in self._extremes.values() for place in extremes.values()}
        return [self._facts[place] for place in sorted(old.union(place for _, place in self._recent))]

    def _last_touched(self, fact: Fact) -> float:
        own_dates = fact.own_dates if isinstance(fact, Diagnosis) else ()
        citations = (self._cited_at.get(source, UNDATED) for source in (fact.source, f"Encounter/{fact.encounter}"))
        return max(fact.until, *citations, *(until for _, until in own_dates))

    def _keep_if_extreme(self, place: int) -> None:
        fact = self._facts[place]
        extremes = self._extremes[_sort_of(fact)]
        if fact.time < self._facts[extremes.setdefault("first", place)].time:
            extremes["first"] = place
        for name in TIMES.intersection(fact.__struct_fields__):
            if getattr(fact, name) > getattr(self._facts[extremes.setdefault(name, place)], name):
                extremes[name] = place


def _known_from(fact: Fact) -> float:
    """A plan counts before its day."""
    return UNDATED if isinstance(fact, Procedure) and fact.status == "planned" else fact.time


def _sort_of(fact: Fact) -> Hashable:
    """What it says, and which of its times are given and how exactly."""
    said = [getattr(fact, name) for name in fact.__struct_fields__ if name not in PARTICULARS]
    if isinstance(fact, Encounter):
        said += [reason.meaning for reason in fact.reasons]
    if isinstance(fact, Procedure):  # it shows which order is no longer open
        said += fact.orders
    given = tuple(isfinite(getattr(fact, name)) for name in fact.__struct_fields__ if name in TIMES)
    return *said, given, fact.until > fact.time, fact.until > fact.time + DAY
