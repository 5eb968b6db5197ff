"""Dated entries, searched by time."""

from bisect import bisect_left, bisect_right
from math import inf
from typing import Generic, TypeVar

from mappers.facts import DAY
from mappers.memory import once
from mappers.times import When

T = TypeVar("T")

# One assessment searches a few times, and sorting would cost it more than it saves. A cohort searches for each visit.
SEARCHES_BEFORE_SORTING = 30
MARGIN = 30 * DAY


class Timeline(Generic[T]):
    def __init__(self, entries: list[tuple[When, T]]) -> None:
        self.entries = entries
        self._searches = 0
        # Most searches are of the last days, so those entries are set apart at the first.
        self._since = inf
        self._recent: list[tuple[When, T]] = []

    def overlapping(self, start: float, end: float) -> list[tuple[When, T]]:
        """Those that may lie between the two times, in the order given."""
        self._searches += 1
        near = self._from(start) if self._searches <= SEARCHES_BEFORE_SORTING else self._near(start, end)
        return [entry for entry in near if entry[0][1] >= start and entry[0][0] <= end]

    def _from(self, start: float) -> list[tuple[When, T]]:
        if start < self._since:
            self._since = since = start - MARGIN
            self._recent = [entry for entry in self.entries if entry[0][1] >= since]
        return self._recent

    def _near(self, start: float, end: float) -> list[tuple[When, T]]:
        starts, places, vague = self._sorted
        found = places[bisect_left(starts, start - DAY) : bisect_right(starts, end)]
        return [self.entries[place] for place in sorted(found + vague)]

    @once
    def _sorted(self) -> tuple[list[float], list[int], list[int]]:
        """The starts and places of those known to the day, oldest first, and the places of the rest."""
        vague = {place for place, (when, _) in enumerate(self.entries) if when[1] > when[0] + DAY}
        dated = sorted((when[0], place) for place, (when, _) in enumerate(self.entries) if place not in vague)
        return [start for start, _ in dated], [place for _, place in dated], list(vague)
