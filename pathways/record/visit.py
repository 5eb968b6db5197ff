"""Which visit is going on, and whether it is acute."""

from dataclasses import dataclass

from mappers.chart import Chart
from mappers.facts import DAY, HOUR, LONGEST_DAY, MINUTE, UNDATED, Diagnosis, Encounter, Fact
from mappers.memory import once
from pathways.assessment import Moment
from pathways.concepts import VITAL_SIGNS

# Two systems' clocks can differ by this much.
CLOCK_SLACK = 5 * MINUTE
ACUTE_FOR = 72 * HOUR
JUST_ENDED = 6 * HOUR
# Blood drawn, and diagnoses made, in the day before a visit belong to it.
LEAD_IN = DAY
# Triage and the ambulance can come before registration. What they found can block, but fills no score.
ON_ARRIVAL = HOUR
# Between the end of an emergency visit and the observation encounter that continues it. After longer it is a return.
HANDOVER = HOUR
ACUTE_KINDS = ("emergency", "observation")


@dataclass(frozen=True)
class Visit:
    id: str | None  # None where recent vital signs stand for a visit
    start: float
    acute: bool
    inpatient: bool = False
    # It is assessed as acute, so that danger is never met with silence, but may be a clinic's visit or a stay.
    of_unknown_kind: bool = False
    may_be_over: bool = False
    # How long before its start the patient came, where another acute encounter was already open.
    head_start: float = 0
    encounters: frozenset[str] = frozenset()  # its own id and those of its parts
    part_of: str = ""
    reasons: tuple[Diagnosis, ...] = ()
    reason_sources: frozenset[str] = frozenset()

    @property
    def surely_acute(self) -> bool:
        return self.acute and not self.of_unknown_kind

    def since(self, lead_in: float) -> float:
        return self.start - lead_in - self.head_start if lead_in else self.start

    def holds(self, fact: Fact, lead_in: float = 0) -> bool:
        """A date known only to the month or year does not place a fact in a visit."""
        if fact.encounter in self.encounters:
            return True
        return fact.until >= self.since(lead_in) and fact.until - fact.time <= LONGEST_DAY


def acute_visits(chart: Chart) -> list[Encounter]:
    return [visit for visit in chart.encounters if visit.kind in ACUTE_KINDS]


def recent_encounters(chart: Chart, now: float) -> list[Encounter]:
    return [e for e in chart.encounters if e.time <= now + CLOCK_SLACK and e.end >= now - JUST_ENDED]


def find_visit(chart: Chart, now: float, moment: Moment) -> Visit | None:
    encounters = _Encounters(chart, now)
    named = [encounter for encounter in encounters.begun if encounter.id == moment.encounter_id]
    if named and moment.occasion == "discharge":  # even if it has just ended
        return encounters.visit_of(named[0])
    candidates = [encounter for encounter in encounters.begun if encounter.end > now]
    if not any(map(encounters.is_acute, candidates)):
        candidates += encounters.perhaps_still_open(moment.encounter_id)
    if not candidates:
        return None if recent_encounters(chart, now) else _from_vital_signs(chart, now)
    chosen = min(candidates, key=lambda encounter: (encounter.id != moment.encounter_id, *encounters.rank(encounter)))
    return encounters.visit_of(chosen, may_be_over=chosen.end <= now)


class _Encounters:
    """Those that had begun by one moment."""

    def __init__(self, chart: Chart, now: float) -> None:
        self._chart = chart
        self._now = now
        self.begun = [encounter for encounter in chart.encounters if encounter.time <= now + CLOCK_SLACK]
        admissions = [min(e.end, e.inpatient_from) for e in self.begun if self.is_inpatient(e)]
        self._last_admission = max(admissions, default=UNDATED)

    def is_inpatient(self, encounter: Encounter) -> bool:
        return encounter.inpatient_from <= self._now

    def is_acute(self, encounter: Encounter) -> bool:
        # A stay that holds an emergency visit is acute until that visit ends.
        if encounter.kind == "other" or encounter.inpatient_from == encounter.time or self.is_inpatient(encounter):
            return False
        start = self._start(encounter)
        return self._now - start <= ACUTE_FOR and start > self._last_admission

    def rank(self, encounter: Encounter) -> tuple[int, float]:
        """The acute one that began first, then one that may be acute, then the newest stay, then the newest of all."""
        start = self._start(encounter)
        if self.is_acute(encounter):
            return 1 if encounter.kind == "unknown" else 0, start
        return 2 if self.is_inpatient(encounter) else 3, -start

    def perhaps_still_open(self, named: str | None) -> list[Encounter]:
        """Some systems call every visit finished from its first minute. Signs of life show that it may not be."""
        doubtful = [e for e in self.begun if e.end_is_doubtful and e.time != UNDATED and self.is_acute(e)]
        newest = max(doubtful, key=lambda encounter: encounter.time, default=None)
        if newest is None:
            return []
        lately = self._now - JUST_ENDED
        if newest.id == named or newest.time >= lately or self._chart.observations.between(lately, self._now):
            return [newest]
        return []

    def visit_of(self, encounter: Encounter, *, may_be_over: bool = False) -> Visit:
        acute, inpatient = self.is_acute(encounter), self.is_inpatient(encounter)
        legs = self._legs(encounter) if acute else [encounter]
        first = min(legs, key=self._start)
        whole = self._with_parts(legs, inpatient)
        ids = frozenset(part.id for part in whole) - {""}
        start = _first_vital_sign(self._chart, self._now, ids) if first.time == UNDATED else first.time
        # A second acute encounter, opened beside the first, does not erase what triage found.
        beside = [e for e in self._recent_acute if acute and e.end > self._now and e.id != first.part_of]
        return Visit(
            id=encounter.id,
            start=start,
            acute=acute,
            inpatient=inpatient,
            of_unknown_kind=encounter.kind == "unknown",
            may_be_over=may_be_over,
            head_start=max([0, *(start - other.time for other in beside)]),
            encounters=ids,
            part_of="" if any(leg.id == first.part_of for leg in legs) else first.part_of,
            reasons=tuple(dict.fromkeys(reason for part in (*whole, *beside) for reason in part.reasons)),
            reason_sources=frozenset().union(*(part.reason_sources for part in (*whole, *beside))),
        )

    @once
    def _recent_acute(self) -> list[Encounter]:
        """Newest first."""
        found = (e for e in self.begun if e.kind in ACUTE_KINDS and e.time >= self._now - ACUTE_FOR)
        return sorted(found, key=lambda encounter: encounter.time, reverse=True)

    def _legs(self, encounter: Encounter) -> list[Encounter]:
        """A visit that continues as an observation encounter is one visit, whichever of them is asked about."""
        others = [e for e in self._recent_acute if e is not encounter]
        later = [e for e in others if encounter.time <= e.time and _continues(e, encounter)]
        legs = [*later, encounter]
        for other in others:
            if other.time <= legs[-1].time and _continues(legs[-1], other):
                legs.append(other)
        return legs

    def _with_parts(self, legs: list[Encounter], inpatient: bool) -> list[Encounter]:
        """A stay also takes in what it is part of, and the emergency visit that led to it."""
        ids = ({leg.id for leg in legs} | {leg.part_of for leg in legs if inpatient}) - {""}
        whole = [*legs, *(e for e in self.begun if e.id in ids or e.part_of in ids)]
        if not inpatient:
            return whole
        admitted = min(part.time for part in whole)
        arrivals = (encounter for encounter in self.begun if encounter.kind in ACUTE_KINDS)
        return whole + [e for e in arrivals if e.time <= admitted <= min(e.end + JUST_ENDED, e.time + ACUTE_FOR)]

    def _start(self, encounter: Encounter) -> float:
        return self._start_of_undated if encounter.time == UNDATED else encounter.time

    @once
    def _start_of_undated(self) -> float:
        undated = frozenset(encounter.id for encounter in self.begun if encounter.time == UNDATED)
        return _first_vital_sign(self._chart, self._now, undated)


def _continues(later: Encounter, earlier: Encounter) -> bool:
    if later.kind != "observation" or earlier.kind not in ACUTE_KINDS:
        return False
    linked = later.part_of == earlier.id != ""
    return linked or (later.time <= earlier.end + HANDOVER and not earlier.end_is_vague)


def _first_vital_sign(chart: Chart, now: float, encounters: frozenset[str]) -> float:
    readings = chart.observations.between(now - DAY, now, encounters)
    return min([now, *(r.time for r in readings if r.measure in VITAL_SIGNS and r.time != UNDATED)])


def _from_vital_signs(chart: Chart, now: float) -> Visit | None:
    readings = chart.observations.between(now - DAY, now + CLOCK_SLACK)
    times = [
        r.time
        for r in readings
        if r.measure in VITAL_SIGNS and r.quoted and not r.by_name and now - DAY <= r.time <= now + CLOCK_SLACK
    ]
    return Visit(id=None, start=times[0], acute=True) if times and times[-1] >= now - JUST_ENDED else None
