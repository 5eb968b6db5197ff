"""The ways to fill a model's input from a chart. Each says what it needs, and the queries follow from that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from mappers.facts import DAY, Amount, Fact, Reading
from mappers.queries import Need
from pathways.assessment import Evidence, Origin
from pathways.record.case import Case
from pathways.record.medicines import perhaps_taken, taken_at_home
from pathways.record.picking import latest, of_kind
from pathways.record.visit import ACUTE_FOR, LEAD_IN
from riskmodels.inputs import Span, Value

VISIT_LOOK_BACK = ACUTE_FOR + LEAD_IN
CONDITIONS = Need("Condition")
PROCEDURES = Need("Procedure")
ORDERS = Need("ServiceRequest")
DOSES = Need("MedicationAdministration", look_back=30 * DAY)  # a surgical risk reads those of the whole stay
ALLERGIES = Need("AllergyIntolerance")
REPORTS = Need("DiagnosticReport")
SURVEYS = Need("Observation", category="survey", look_back=VISIT_LOOK_BACK)
DRUG_LISTS = (Need("MedicationStatement"), Need("MedicationRequest"))
ABSENT = Evidence(False, "absent")


@dataclass(frozen=True)
class Source:
    read: Callable[[Case], Evidence | None]  # None: unknown
    needs: tuple[Need, ...] = ()


def source(*needs: Need) -> Callable[[Callable[[Case], Evidence | None]], Source]:
    return lambda read: Source(read, needs)


def observed(*concepts: str, look_back: float = VISIT_LOOK_BACK) -> Need:
    return Need("Observation", concepts=frozenset(concepts), look_back=look_back)


def shown_by(facts: Sequence[Fact], value: Value = True, origin: Origin = "charted") -> Evidence | None:
    """Cites the one charted last, since only an answer given after it can correct it."""
    if not facts:
        return None
    fact = max(facts, key=lambda fact: fact.charted)
    return Evidence(value, origin, fact.source, fact.time, fact.charted, fact.label)


def as_value(amounts: Sequence[Amount]) -> float | Span:
    low, high = min(amount.low for amount in amounts), max(amount.high for amount in amounts)
    return low if low == high else Span(low, high, all(a.high_open for a in amounts if a.high == high))


def spanning(readings: Sequence[Reading]) -> Evidence | None:
    """Readings that tie in time give a range."""
    amounts = [reading.amount for reading in readings if reading.amount]
    if not amounts or (evidence := shown_by(readings, as_value(amounts))) is None:
        return None
    return replace(evidence, quoted=" and ".join(dict.fromkeys(reading.quoted for reading in readings)))


def absent_from(case: Case, *kinds: str) -> Evidence | None:
    """Missing from lists that we received is absent; otherwise it is unknown."""
    return ABSENT if all(map(case.chart.received, kinds)) else None


def diagnosed(concepts: frozenset[str], *, active: bool = False) -> Source:
    @source(CONDITIONS)
    def read(case: Case) -> Evidence | None:
        found = [d for d in case.diagnoses.ever(concepts) if not active or case.diagnoses.is_active(d)]
        if found:  # one that is only suspected leaves it open
            return shown_by([diagnosis for diagnosis in found if not diagnosis.suspected])
        return absent_from(case, "Condition")

    return read


def performed(concepts: frozenset[str]) -> Source:
    @source(PROCEDURES)
    def read(case: Case) -> Evidence | None:
        done = [procedure for procedure in of_kind(case.procedures, concepts) if procedure.status != "abandoned"]
        return shown_by([p for p in done if not p.suspected]) if done else absent_from(case, "Procedure")

    return read


def taking(concepts: frozenset[str]) -> Source:
    @source(*DRUG_LISTS)
    def read(case: Case) -> Evidence | None:
        if taken := taken_at_home(case, concepts):
            return shown_by(taken)
        return ABSENT if case.chart.drugs_received and not perhaps_taken(case, concepts) else None

    return read


def any_of(*sources: Source, or_else: Sequence[Source] = ()) -> Source:
    """True if any is, and absent if all are. Those in `or_else` can make it true, but never leave it open."""

    @source(*(need for part in (*sources, *or_else) for need in part.needs))
    def read(case: Case) -> Evidence | None:
        found = [part.read(case) for part in sources]
        true = [
            evidence for evidence in (*found, *(part.read(case) for part in or_else)) if evidence and evidence.value
        ]
        if true:
            return max(true, key=lambda evidence: evidence.charted)
        return found[0] if all(found) else None

    return read


def ever(concepts: frozenset[str]) -> Source:
    """As a diagnosis or as a procedure."""
    return any_of(diagnosed(concepts), performed(concepts))


def if_charted(whole: Source) -> Source:
    """For what charts seldom record: its absence says nothing."""

    @source(*whole.needs)
    def read(case: Case) -> Evidence | None:
        evidence = whole.read(case)
        return evidence if evidence and evidence.origin != "absent" else None

    return read


def if_ecg_is_normal(value: Value) -> Source:
    """What a plainly normal ECG shows without saying so."""

    @source(REPORTS)
    def read(case: Case) -> Evidence | None:
        ecg = case.studies.normal_ecg
        evidence = shown_by([ecg.entry], value, "derived") if ecg else None
        return evidence and replace(evidence, note="normal ECG")

    return read


def in_visit(measure: str, pick: Callable[[Sequence[Reading]], list[Reading]] = latest) -> Source:
    return Source(lambda case: spanning(pick(case.results.for_scoring(measure))))


def lowest(measure: str) -> Source:
    """Of the whole visit. A doubtful reading counts, since it can only make the result worse."""
    return Source(lambda case: spanning(_in_order(case, measure)[:1]))


def highest(measure: str) -> Source:
    return Source(lambda case: spanning(_in_order(case, measure)[-1:]))


def _in_order(case: Case, measure: str) -> list[Reading]:
    readings = case.results.for_blocking(measure)
    return sorted(readings, key=lambda reading: (reading.amount.low, reading.amount.high) if reading.amount else ())


def newest_readable(case: Case, measure: str, look_back: float) -> list[Reading]:
    """None if a newer one is unreadable: the older value may no longer be true."""
    newest = case.results.latest_in_history(measure, look_back)
    return newest if all(reading.amount for reading in newest) else []


def measured(measure: str, look_back: float) -> Source:
    return Source(
        lambda case: spanning(newest_readable(case, measure, look_back)), (observed(measure, look_back=look_back),)
    )
