"""One patient's records, with what fell short in getting them."""

from dataclasses import dataclass, field

from mappers.queries import SURVEYS, Query
from mappers.records import Records, Supply
from service.ehr.reads import Tally


@dataclass(frozen=True, slots=True)
class Gap:
    """A query that brought less than all. Nothing here comes from the chart, so it may be logged."""

    key: str
    kind: str
    failed: bool
    reason: str


@dataclass(slots=True)
class Gathered:
    records: Records = field(default_factory=Records)
    gaps: list[Gap] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)
    skipped: frozenset[str] = frozenset()  # the types that we did not ask for, since no pathway could apply

    def note(self, key: str, kind: str, supply: Supply, reason: str = "") -> None:
        """A shortfall with no reason is one that the site's settings foresee, and is no gap."""
        # Without nursing scores the vital signs and results are still whole, so they are marked apart.
        self.records.mark(key if key == SURVEYS and supply is not Supply.FAILED else kind, supply)
        if reason and supply is not Supply.RECEIVED:
            gap = Gap(key, kind, supply is Supply.FAILED, reason)
            if gap not in self.gaps:
                self.gaps.append(gap)

    def note_query(self, query: Query, supply: Supply, reason: str = "") -> None:
        if supply is Supply.FAILED or not query.optional:
            self.note(query.key, query.kind, supply, reason)
