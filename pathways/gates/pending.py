"""The gate on tests and consults whose results are not in."""

from collections.abc import Iterator

from mappers.facts import Fact, Order, Reading, Report
from mappers.units import MEASURES
from pathways.assessment import Finding
from pathways.case import Case
from pathways.concepts import TROPONINS, group
from pathways.gates.results import by_test
from pathways.pathway import Workup
from pathways.phrases import some_of
from pathways.questions import WORKUP_REVIEWED
from pathways.visit import LEAD_IN

PENDING = "results pending"
NARRATIVE = "report that we cannot interpret"
IMAGING = group("imaging", "chest_radiograph")
TESTS = group("chest_radiograph", "ecg", *(name for name, measure in MEASURES.items() if measure.laboratory))
AWAITED = TESTS | group("imaging", "laboratory", "consult")


def work_pending(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    reports = [r for r in case.known(case.chart.reports) if case.visit.holds(r, 0 if r.is_any(IMAGING) else LEAD_IN)]
    waiting = [*_tests(case), *_reports(case, reports), *_orders(case, reports)]
    if troponins := [fact for fact, _, _ in waiting if _is_troponin(fact)]:
        yield Finding("troponin result pending", source=troponins[0].source)
    unreviewed = [
        (fact, problem)
        for fact, since, problem in waiting
        if not _is_troponin(fact) and not workup.answers.clears(WORKUP_REVIEWED.name, since)
    ]
    for problem in (PENDING, NARRATIVE):
        # A blood count alone is twenty results, so those that a gate reads are named first.
        if facts := sorted(
            (fact for fact, its in unreviewed if its == problem), key=lambda fact: not fact.is_any(AWAITED)
        ):
            names = some_of(list(dict.fromkeys(map(_name, facts))), 3)
            yield Finding(f"{problem}: {names}", source=facts[0].source, settled_by=(WORKUP_REVIEWED.name,))


def _is_troponin(fact: Fact) -> bool:
    return fact.is_any(TROPONINS) or "trop" in {word[:4] for word in fact.label.lower().replace("-", " ").split()}


def _name(fact: Fact) -> str:
    if measures := fact.meaning.concepts & MEASURES.keys():
        return MEASURES[min(measures)].label
    return "chest radiograph" if fact.is_a("chest_radiograph") else fact.label or "a test"


def _tests(case: Case) -> Iterator[tuple[Fact, float, str]]:
    resulted = set(case.resulted)
    for series in by_test([reading for reading in case.observations if reading.laboratory]).values():
        last_result = max((reading.time for reading in series if reading in resulted), default=-float("inf"))
        for reading in series:
            # A finished entry with no value is a panel's heading or a comment, unless it is a test that we read.
            empty = reading not in resulted and (reading.measure or not reading.final)
            if not case.is_issued(reading) or (empty and (reading.until > last_result or not reading.final)):
                yield reading, reading.until, PENDING


def _is_in(case: Case, report: Report) -> bool:
    return report.final and case.has_happened(report.issued)


def _reports(case: Case, reports: list[Report]) -> Iterator[tuple[Fact, float, str]]:
    for report in reports:
        if not _is_in(case, report):
            yield report, report.until, PENDING
        elif report.is_any(IMAGING) and not report.conclusions:
            yield report, report.charted, NARRATIVE


def _orders(case: Case, reports: list[Report]) -> Iterator[tuple[Fact, float, str]]:
    results: list[Reading | Report] = [*case.observations, *reports]
    answered = {order for result in results for order in result.orders}
    answered.update(order for done in case.procedures if done.status == "done" for order in done.orders)
    # One sample answers one order, so the second of two serial troponins is still awaited.
    used: set[tuple[float, object]] = set()
    orders = [order for order in dict.fromkeys(case.orders) if case.visit.holds(order) and _is_awaited(order)]
    for order in sorted(orders, key=lambda order: (order.status != "done", order.time)):
        if order.source in answered or order.status not in ("active", "done"):
            continue
        test = order.meaning.concepts & TESTS or order.meaning.codes or order.label
        samples = {(r.time, test) for r in results if not r.orders and r.until >= order.time and _same_test(order, r)}
        if free := samples - used:
            used.add(min(free, key=lambda sample: sample[0]))
        elif order.status == "active":
            yield order, order.charted, PENDING


def _is_awaited(order: Order) -> bool:
    return (
        order.is_any(AWAITED) or _is_troponin(order) or any(code.startswith("loinc|") for code in order.meaning.codes)
    )


def _same_test(order: Order, result: Fact) -> bool:
    return (
        result.is_any(order.meaning.concepts & TESTS)
        or not set(order.meaning.codes).isdisjoint(result.meaning.codes)
        or (_is_troponin(order) and _is_troponin(result))
        or order.label.lower() == result.label.lower() != ""
    )
