"""A chart as it stood at one moment: what was known by then, and what of it belongs to the visit."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import cached_property
from math import inf
from typing import TypeVar

from mappers.chart import Chart
from mappers.facts import DAY, HOUR, Diagnosis, Fact, Meaning, Procedure, Reading
from pathways.assessment import Moment
from pathways.options import PathwayOptions
from pathways.visit import CLOCK_SLACK, LEAD_IN, Visit, find_visit

FactT = TypeVar("FactT", bound=Fact)
# Where a chart is kept in UTC, a local date can be this far ahead of it.
FARTHEST_ZONE = 14 * HOUR
# A diagnosis entered today with an onset older than this is history being taken down.
OLD_ONSET = 30 * DAY


def latest(facts: Sequence[FactT]) -> list[FactT]:
    """Several, where they tie in time."""
    newest = max((fact.time for fact in facts), default=inf)
    return [fact for fact in facts if fact.until >= newest]


def first(facts: Sequence[FactT]) -> list[FactT]:
    oldest = min((fact.until for fact in facts), default=-inf)
    return [fact for fact in facts if fact.time <= oldest]


def of_kind(facts: Iterable[FactT], concepts: frozenset[str]) -> list[FactT]:
    return [fact for fact in facts if not concepts.isdisjoint(fact.meaning.concepts)]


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
        self.diagnoses = self.known(chart.diagnoses)
        self.drugs = self.known(chart.drugs)
        self.doses = self.known(chart.doses)
        self.orders = self.known(chart.orders)
        self.procedures: list[Procedure] = [p for p in self.known(chart.procedures) if p.status != "planned"]

    def known(self, facts: Iterable[FactT]) -> list[FactT]:
        horizon = self.now + CLOCK_SLACK
        for_dates = horizon + (0 if self.chart.zone.utcoffset(None) != timedelta(0) else FARTHEST_ZONE)
        return [fact for fact in facts if fact.time <= (horizon if fact.time == fact.until else for_dates)]

    def has_happened(self, time: float) -> bool:
        return time <= self.now + CLOCK_SLACK

    def within(self, fact: Fact, seconds: float) -> bool:
        """Whether it may have happened in that much time before now."""
        return fact.until >= self.now - seconds

    def is_active(self, diagnosis: Diagnosis) -> bool:
        # A status is that of the export. One that ended later was active then.
        return diagnosis.active if diagnosis.ended == inf else diagnosis.ended > self.now

    @cached_property
    def observations(self) -> list[Reading]:
        """All of this visit's, pending and unreadable ones too, oldest first."""
        visit = self.visit
        near = self.known(self.chart.observations.since(visit.start - LEAD_IN, visit.encounters))
        return [reading for reading in near if visit.holds(reading, LEAD_IN if reading.laboratory else 0)]

    @cached_property
    def resulted(self) -> list[Reading]:
        """Those that a clinician can see."""
        return [r for r in self.observations if (r.quoted or r.critical or r.flagged_high) and self.is_issued(r)]

    def is_issued(self, reading: Reading) -> bool:
        return not reading.laboratory or self.has_happened(reading.issued)

    @cached_property
    def _by_measure(self) -> dict[str, list[Reading]]:
        found: dict[str, list[Reading]] = {}
        for reading in self.resulted:
            if reading.amount and not reading.by_name:
                found.setdefault(reading.measure, []).append(reading)
        return found

    def readings(self, measure: str) -> list[Reading]:
        """This visit's readable values of one measure, oldest first."""
        return self._by_measure.get(measure, [])

    def history(self, concept: str, look_back: float) -> list[Reading]:
        """The results of that much time, in a visit or not, oldest first."""
        found = self.known(self.chart.observations.history(concept, self.now - look_back))
        return [reading for reading in found if reading.quoted and self.is_issued(reading)]

    @cached_property
    def visit_diagnoses(self) -> list[Diagnosis]:
        """This visit's diagnoses and reasons."""
        complaints = [
            _as_diagnosis(reading, reading.finding or Meaning(parts=((reading.quoted, frozenset()),)))
            for reading in self.resulted
            if reading.is_a("chief_complaint")
        ]
        return [*self.visit.reasons, *complaints, *filter(self._is_of_visit, self.diagnoses)]

    def _is_of_visit(self, diagnosis: Diagnosis) -> bool:
        visit = self.visit
        if diagnosis.source in visit.reason_sources:
            return True
        if diagnosis.ended < visit.start - LEAD_IN:
            return False
        return diagnosis.encounter in visit.encounters or any(
            until >= visit.start - LEAD_IN for _, until in diagnosis.own_dates
        )

    @cached_property
    def visit_events(self) -> list[Diagnosis]:
        """The same, less an old stroke, say, that was merely written down today."""
        old = self.visit.start - OLD_ONSET
        reasons = self.visit.reason_sources
        return [d for d in self.visit_diagnoses if not (d.has_onset and d.until < old) or d.source in reasons]

    @cached_property
    def tracings(self) -> list[Diagnosis]:
        """This visit's charted rhythms and coded ECG findings, oldest first. A narrative reading is not interpreted."""
        found = [
            _as_diagnosis(reading, reading.finding)
            for reading in self.resulted
            if reading.finding
            and (
                reading.is_a("heart_rhythm")
                or (reading.is_a("ecg") and (reading.finding.concepts or reading.finding.codes))
            )
        ]
        return sorted([*found, *self.conclusions(frozenset({"ecg"}))], key=lambda tracing: tracing.time)

    def conclusions(self, kinds: frozenset[str]) -> list[Diagnosis]:
        """What this visit's reports of those kinds conclude, in codes."""
        reports = [r for r in self.known(of_kind(self.chart.reports, kinds)) if self.visit.holds(r)]
        found = [_as_diagnosis(r, meaning) for r in reports if self.has_happened(r.issued) for meaning in r.conclusions]
        imaged = of_kind(self.resulted, kinds - {"ecg"})
        return found + [
            _as_diagnosis(r, r.finding) for r in imaged if r.finding and (r.finding.codes or r.finding.concepts)
        ]

    @cached_property
    def all_diagnoses(self) -> list[Diagnosis]:
        """Of any time, with this visit's reasons."""
        return [*self.diagnoses, *(d for d in self.visit_diagnoses if not d.source.startswith("Condition"))]

    def recent_events(self, concepts: frozenset[str], seconds: float) -> list[Diagnosis]:
        """Those of this visit, and those that may have happened in that much time."""
        earlier = [d for d in of_kind(self.diagnoses, concepts) if self.within(d, seconds)]
        return list(dict.fromkeys([*of_kind(self.visit_events, concepts), *earlier]))


def _as_diagnosis(fact: Fact, meaning: Meaning) -> Diagnosis:
    return Diagnosis(
        source=fact.source,
        meaning=meaning,
        time=fact.time,
        until=fact.until,
        charted=fact.charted,
        encounter=fact.encounter,
    )
