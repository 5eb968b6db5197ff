"""Holds the visit's readings against each row of the table of limits."""

from collections.abc import Iterator, Sequence
from typing import Literal

from mappers.facts import YEAR, Reading
from mappers.queries import Need
from pathways.assessment import Finding, Reason
from pathways.engine.gate import Gate
from pathways.engine.workup import Workup
from pathways.gates.notable import notable
from pathways.limits import LIMITS, Limit
from pathways.phrases import figure, stated
from pathways.sources import observed

LIMITED_MEASURES = frozenset(limit.measure for limit in LIMITS.values()) - {""}
# An unreadable value of one of these blocks discharge. Of the others, it is notable.
MUST_BE_READ = frozenset(limit.measure for limit in LIMITS.values() if limit.tier != "notable") - {""}
# A fall or a rise shows only against the value from before the visit.
WITH_A_BASELINE = tuple(limit.measure for limit in LIMITS.values() if limit.compares in ("fall", "rise"))
_BY_GATE = {
    gate: [limit for limit in LIMITS.values() if limit.gate == gate and limit.compares]
    for gate in {limit.gate for limit in LIMITS.values()}
}
_BY_MEASURE = {name: [limit for limit in LIMITS.values() if limit.measure == name] for name in LIMITED_MEASURES}


def needs_of_limits() -> tuple[Need, ...]:
    """By code, since EHRs file these under many categories."""
    return observed(*LIMITED_MEASURES), observed(*WITH_A_BASELINE, look_back=YEAR)


def findings_at(gate: Gate, workup: Workup) -> tuple[Finding, ...]:
    """Those of its limits, then those of its own checks. Of several about one thing, the first speaks."""
    found = list(breaches(workup, gate.code)) if gate.code in _BY_GATE else []
    for check in gate.checks:
        found += check(workup)
    if len(found) < 2:
        return tuple(found)
    distinct: dict[object, Finding] = {}
    for finding in found:
        distinct.setdefault(finding.about or finding, finding)
    return tuple(distinct.values())


def breaches(workup: Workup, gate: str) -> Iterator[Finding]:
    spans, limits = workup.case.results.spans, workup.case.limits
    for limit in _BY_GATE[gate]:
        if (span := spans.get(limit.measure)) is None:
            continue
        if limit.compares in ("latest", "earlier", "any") and limit.is_passed_by(span, getattr(limits, limit.name)):
            continue
        for reading, text in _breaches(workup, limit):
            if limit.cleared_by:
                yield notable(workup.case, reading, text, workup.pathway.inputs[limit.cleared_by], topic(reading))
                continue
            serious = limit.tier in ("serious", "urgent")
            urgent = limit.tier == "urgent" or (serious and reading.critical)
            yield Finding(text, serious, reading.source, urgent=urgent, about=topic(reading))


def instability(workup: Workup) -> list[Reason]:
    case = workup.case
    limits = (limit for limit in _BY_GATE[""] if limit.tier == "unstable")
    found = (worst(workup, limit, case.results.latest_for_blocking(limit.measure)) for limit in limits)
    return [Reason(stated(reading), topic(reading)) for reading in found if reading]


def breaks_a_limit(workup: Workup, reading: Reading, taken_as: Literal["latest", "earlier"] = "latest") -> bool:
    """For a reading that the rows do not see, such as an undated one."""
    rows = (row for row in _BY_MEASURE.get(reading.measure, ()) if row.compares in (taken_as, "any"))
    return any(worst(workup, row, [reading]) for row in rows)


def topic(reading: Reading) -> str:
    return f"{reading.measure or reading.label} in {reading.source}"


def worst(workup: Workup, limit: Limit, readings: Sequence[Reading]) -> Reading | None:
    """Of those that do not pass the site's value of this limit, the farthest from it."""
    value = getattr(workup.case.limits, limit.name)
    failed = [(r.amount, r) for r in readings if r.amount and not limit.is_passed_by(r.amount, value)]
    if not failed:
        return None
    return max(failed, key=lambda pair: -pair[0].low if limit.side == "under" else pair[0].high)[1]


def _breaches(workup: Workup, limit: Limit) -> Iterator[tuple[Reading, str]]:
    """The worst reading. Where an answer can clear that, also the latest, which may have come since."""
    now = workup.case.results.latest_for_blocking(limit.measure)
    if not now:
        return
    if limit.compares in ("fall", "rise", "multiple"):
        yield from list(filter(None, (_change(workup, limit, reading) for reading in now)))[:1]
        return
    every = [] if limit.compares == "latest" else workup.case.results.for_blocking(limit.measure)
    newest = set(map(id, now))
    earlier = [reading for reading in every if id(reading) not in newest]
    if limit.compares != "earlier" and (reading := worst(workup, limit, now)):
        yield reading, f"{stated(reading)} ({_beyond(workup, limit)})"
    elif reading := worst(workup, limit, earlier):
        yield reading, f"{stated(reading)} earlier ({_beyond(workup, limit)})"
        if limit.cleared_by and (last := next(r for r in reversed(earlier) if worst(workup, limit, [r]))) != reading:
            yield last, f"{stated(last)} earlier ({_beyond(workup, limit)})"


def _beyond(workup: Workup, limit: Limit) -> str:
    value = getattr(workup.case.limits, limit.name)
    return f"{value:g} or more" if limit.side == "from" else f"{limit.side} {value:g}"


def _change(workup: Workup, limit: Limit, reading: Reading) -> tuple[Reading, str] | None:
    """A fall is a difference from the highest earlier value, and a rise a ratio to the lowest baseline."""
    results, amount, value = workup.case.results, reading.amount, getattr(workup.case.limits, limit.name)
    if amount is None:
        return None
    if limit.compares == "multiple":
        own = reading.upper_limit
        is_over = own is not None and amount.may_reach(value * own)
        return (reading, f"{stated(reading)} ({value:g} times its limit or more)") if is_over else None
    earlier = results.baseline(reading)
    if limit.compares == "fall":
        earlier += [r for r in results.for_scoring(limit.measure) if r.until < reading.time]
        before = max((r.amount.high for r in earlier if r.amount), default=0)
        direction, change = "down", before - amount.low
    else:
        before = min((r.amount.low for r in earlier if r.amount), default=0)
        direction, change = "up", amount.high / before if before else 0
    return (reading, f"{stated(reading)}, {direction} from {figure(before)}") if round(change, 6) >= value else None
