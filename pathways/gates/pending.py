"""The gate on tests and consults whose results are not in."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from mappers.facts import HOUR, UNDATED, Fact, Report
from mappers.units import MEASURES
from pathways.assessment import Finding
from pathways.concepts import IMAGING, group
from pathways.engine.gate import Gate
from pathways.engine.workup import Workup
from pathways.gates.notable import notable
from pathways.phrases import some_of
from pathways.questions import FINDINGS_EXPLAINED, WORKUP_REVIEWED
from pathways.record.case import Case
from pathways.record.orders import AWAITED, is_troponin, unanswered_orders
from pathways.record.visit import LEAD_IN, ON_ARRIVAL
from pathways.sources import ORDERS, PROCEDURES, REPORTS


class Waiting(NamedTuple):
    fact: Fact
    since: float


def work_pending(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    reports = [r for r in case.reports if case.visit.holds(r, ON_ARRIVAL if r.is_any(IMAGING) else LEAD_IN)]
    waiting = [*_tests(case), *_reports(case, reports)]
    waiting += [Waiting(order, order.charted) for order in unanswered_orders(case, reports)]
    if troponins := {item.fact: None for item in waiting if is_troponin(item.fact) and item.fact.time != UNDATED}:
        yield Finding("troponin result pending", source=next(iter(troponins)).source)
    reviewed = {w for w in waiting if workup.is_cleared(WORKUP_REVIEWED.name, w.since)}
    unreviewed = [w for w in waiting if w.fact not in troponins and w not in reviewed]
    # Nobody orders a scan without a suspicion, so a general answer does not excuse one.
    for fact in {w.fact.label: w.fact for w in waiting if is_a_scan(w.fact) and w in reviewed}.values():
        yield notable(case, fact, f"no result yet: {_name(fact)}")
    # A blood count alone is twenty results, so those that a gate reads are named first.
    if facts := sorted((item.fact for item in unreviewed), key=lambda fact: not fact.is_any(AWAITED)):
        names = some_of(list(dict.fromkeys(map(_name, facts))), 3)
        yield Finding(f"results pending: {names}", source=facts[0].source, settled_by=(WORKUP_REVIEWED.name,))


def is_a_scan(fact: Fact) -> bool:
    return fact.is_any(IMAGING) and not fact.is_any(group("chest_radiograph", "ecg", "cardiac_test"))


def _name(fact: Fact) -> str:
    if measures := fact.meaning.concepts & MEASURES.keys():
        return MEASURES[min(measures)].label
    return "chest radiograph" if fact.is_a("chest_radiograph") else fact.label or "a test"


def _tests(case: Case) -> Iterator[Waiting]:
    for reading in case.results.with_pending:
        if not case.results.is_issued(reading):
            yield Waiting(reading, min(reading.until, reading.charted))
        elif reading.laboratory and not reading.has_result:
            # A finished entry with no value is a heading or a comment, unless it is a test that we read.
            redrawn = any(last.time >= reading.until for last in case.results.for_scoring(reading.measure)[-1:])
            if not reading.final or (reading.measure and not redrawn):
                yield Waiting(reading, min(reading.until, reading.charted))


def _reports(case: Case, reports: list[Report]) -> Iterator[Waiting]:
    arrived = {reading.source for reading in case.results.with_pending} if reports else set()
    drawn = [reading.time for reading in case.results.with_pending if is_troponin(reading)] if reports else []
    for report in reports:
        if not (report.final and case.has_happened(report.issued)):
            yield Waiting(report, min(report.until, report.charted))
        elif is_troponin(report):
            samples = bisect_right(drawn, report.time + 2 * HOUR) - bisect_left(drawn, report.time - 2 * HOUR)
            if not samples or report.time == UNDATED:
                yield Waiting(report, report.charted)
        elif report.is_a("laboratory") and report.results and arrived.isdisjoint(report.results):
            yield Waiting(report, report.charted)


WORK_PENDING = Gate(
    code="work-pending",
    title="Work-up finished",
    rules=(
        "A troponin is ordered or drawn, and has no result. No answer clears this.",
        "Another test, a consult or a cardioversion is due within a day, and has no result.",
        "Notable, even once the work-up is reviewed: a scan other than a chest X-ray has no report.",
    ),
    checks=(work_pending,),
    needs=(ORDERS, PROCEDURES, REPORTS),
    questions=(WORKUP_REVIEWED, FINDINGS_EXPLAINED),
)
