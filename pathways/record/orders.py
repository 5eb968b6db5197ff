"""Which of this visit's orders for tests and consults have not been carried out."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from mappers.facts import DAY, MINUTE, UNDATED, Fact, Order, Procedure, Reading, Report
from mappers.units import MEASURES
from pathways.concepts import CARDIOVERSION, IMAGING, TROPONINS, group
from pathways.record.case import Case
from pathways.record.visit import ON_ARRIVAL

TESTS = group("chest_radiograph", "ecg", *(name for name, measure in MEASURES.items() if measure.laboratory))
AWAITED = TESTS | IMAGING | CARDIOVERSION | group("laboratory", "consult")
# Blood is often drawn at triage and ordered just after.
DRAWN_BEFORE_ORDER = 15 * MINUTE
# What an order and its result can have in common, such as ("code", "loinc|718-7").
Key = tuple[str, str]
TROPONIN: Key = ("concept", "troponin")


def is_troponin(fact: Fact) -> bool:
    return not TROPONINS.isdisjoint(fact.meaning.concepts) or (type(fact) is Reading and fact.measure in TROPONINS)


def being_signed(case: Case) -> list[Fact]:
    return [*(order for order in case.chart.orders if order.status == "signing"), *case.chart.signing_drugs]


def unanswered_orders(case: Case, reports: list[Report]) -> Iterator[Order]:
    """One sample answers one order, so the second of two serial troponins is still awaited."""
    orders = [order for order in dict.fromkeys(case.orders) if _is_awaited(case, order)]
    if not orders:
        return
    parents = {parent for order in orders for parent in order.parents}
    first_troponin = min((order.time for order in orders if is_troponin(order)), default=UNDATED)
    done = [procedure for procedure in case.procedures if procedure.status == "done"]
    # A report or a procedure can say that a troponin was done without our ever seeing its value.
    troponins, others = _Work(case.results.with_pending), _Work([*case.results.with_pending, *reports, *done])
    for order in sorted(orders, key=lambda order: (order.status != "done", order.time)):
        if order.source in parents:
            continue
        may_be_drawn_first = order.time == first_troponin or order.due > order.time
        since = max(order.time, order.due) - (DRAWN_BEFORE_ORDER if may_be_drawn_first else 0)
        wanted = {("order", order.source): UNDATED, **dict.fromkeys(_keys_of_order(order), since)}
        work, test = troponins if is_troponin(order) else others, _test_of(order)
        if all(work.claim(test, wanted) for _ in range(max(order.times, 1))):
            continue
        if order.status == "active" or (is_troponin(order) and not work.has_any(wanted)):
            yield order


class _Work:
    """When each kind of work was done. Each of those times can answer one order of each test."""

    def __init__(self, entries: Iterable[Reading | Report | Procedure]) -> None:
        times: dict[Key, set[tuple[float, float]]] = defaultdict(set)
        for entry in entries:
            for key in _keys_of_work(entry):
                times[key].add((entry.until, entry.time))
        self._times = {key: sorted(found) for key, found in times.items()}
        self._unclaimed: dict[tuple[Hashable, Key], list[tuple[float, float]]] = {}
        self._claimed: set[tuple[Hashable, float]] = set()

    def has_any(self, wanted: dict[Key, float]) -> bool:
        """`wanted` says since when work under each key counts."""
        return any(self._times[key][-1][0] >= since for key, since in wanted.items() if key in self._times)

    def claim(self, test: Hashable, wanted: dict[Key, float]) -> bool:
        """Takes the earliest time that no order of this test has taken, if there is one."""
        free = [time for key, since in wanted.items() for time in self._next_free(test, key, since)]
        if free:
            self._claimed.add((test, min(free)))
        return bool(free)

    def _next_free(self, test: Hashable, key: Key, since: float) -> list[float]:
        if (test, key) not in self._unclaimed:
            self._unclaimed[test, key] = list(self._times.get(key, ()))
        times = self._unclaimed[test, key]
        place = bisect_left(times, (since,))
        while place < len(times) and (test, times[place][1]) in self._claimed:
            del times[place]
        return [time for _, time in times[place : place + 1]]


def _test_of(order: Order) -> Hashable:
    return "troponin" if is_troponin(order) else order.meaning.concepts & TESTS or order.meaning.codes or order.label


def _keys_of_order(order: Order) -> Iterator[Key]:
    yield from _keys_of_test(order)
    yield from (("procedure", kind) for kind in order.meaning.concepts & CARDIOVERSION)
    if order.is_a("ecg"):
        yield "interval", "qtc"


def _keys_of_work(entry: Reading | Report | Procedure) -> Iterator[Key]:
    yield from (("order", source) for source in entry.orders)
    if isinstance(entry, Procedure):
        yield from (("procedure", kind) for kind in entry.meaning.concepts & CARDIOVERSION if not entry.suspected)
    elif not entry.orders:  # a result that names its order answers no other
        yield from _keys_of_test(entry)
        if entry.is_a("qtc"):
            yield "interval", "qtc"


def _keys_of_test(fact: Fact) -> Iterator[Key]:
    yield from (("concept", concept) for concept in fact.meaning.concepts & TESTS)
    yield from (("code", code) for code in fact.meaning.codes)
    if is_troponin(fact):
        yield TROPONIN
    if fact.label:
        yield "name", fact.label.lower()


def _is_awaited(case: Case, order: Order) -> bool:
    """What is booked for another day is follow-up."""
    undated_troponin = order.time == UNDATED and order.status == "active" and is_troponin(order)
    return (
        order.status in ("active", "done")
        and (case.visit.holds(order, ON_ARRIVAL) or undated_troponin)
        and (not order.as_needed or is_troponin(order))
        and order.due <= case.now + DAY
        and (order.is_any(AWAITED) or any(code.startswith("loinc|") for code in order.meaning.codes))
    )
