"""A chart as it stood at one moment: what was known by then, and which visit was going on."""

from collections.abc import Iterable
from datetime import timedelta
from math import inf

from mappers.chart import Chart
from mappers.facts import FARTHEST_ZONE, Fact
from mappers.memory import once
from pathways.assessment import Moment
from pathways.options import PathwayOptions
from pathways.record.diagnoses import Diagnoses
from pathways.record.picking import Facts, FactT
from pathways.record.results import Results
from pathways.record.studies import Studies
from pathways.record.visit import CLOCK_SLACK, Visit, find_visit


class Case:
    def __init__(self, chart: Chart, now: float, moment: Moment, options: PathwayOptions) -> None:
        self.chart = chart
        self.now = now
        self.moment = moment
        self.options = options
        self.limits = options.thresholds
        self.open_visit = find_visit(chart, now, moment)
        # Outside a visit, nothing that is dated belongs to one.
        self.visit = self.open_visit or Visit(id=None, start=inf, acute=False)
        self.horizon = now + CLOCK_SLACK
        # Where a chart is kept in UTC, a local date can be ahead of it.
        self.horizon_for_dates = self.horizon + (FARTHEST_ZONE if chart.zone.utcoffset(None) == timedelta(0) else 0)
        self.reports = Facts(self.known(chart.reports))
        self.drugs = Facts(self.known(chart.drugs))
        self.doses = Facts(self.known(chart.doses))
        self.orders = Facts(self.known(chart.orders))
        self.procedures = Facts([p for p in self.known(chart.procedures) if p.status != "planned"])
        # Of all that was ordered, given or done, so that a gate can tell at once that it has nothing to look at.
        self.work_concepts = self.drugs.concepts.union(
            self.doses.concepts, self.orders.concepts, self.procedures.concepts
        )
        self.results = Results(self)
        self.diagnoses = Diagnoses(self)
        self.studies = Studies(self)

    def close(self) -> None:
        """Its parts refer back to it, so the chart would stay in memory until the garbage collector came by."""
        del self.results, self.diagnoses, self.studies

    @once
    def age(self) -> tuple[int, int] | None:
        return self.chart.age(self.now)

    def known(self, facts: Iterable[FactT]) -> list[FactT]:
        horizon, for_dates = self.horizon, self.horizon_for_dates
        return [fact for fact in facts if fact.time <= (horizon if fact.time == fact.until else for_dates)]

    def has_happened(self, time: float) -> bool:
        return time <= self.horizon

    def was_written(self, time: float) -> bool:
        """Looking back, what was written later is unseen. Today, a time ahead of the clock is only a wrong clock."""
        return not self.moment.in_hindsight or time <= self.horizon

    def in_view_since(self, fact: Fact) -> float:
        """An entry with no date at all may be newer than any answer, until one names it as seen."""
        if fact.dated_by == "encounter" and fact.charted <= fact.until:
            return self.chart.seen_at.get(fact.source, inf)
        return fact.charted

    def within(self, fact: Fact, seconds: float) -> bool:
        """Whether it may have happened in that much time before now."""
        return fact.until >= self.now - seconds
