"""Puts one patient's records together from a prefetch and, for what that leaves open, from a FHIR server."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import quote

import msgspec

from mappers.queries import Query
from mappers.records import Page, Records, Supply
from mappers.resources import Encounter, Medication, Patient
from service.ehr.client import FhirClient
from service.ehr.prefetch import Standing, read_prefetch
from service.ehr.reads import read, search
from service.ehr.transport import TIMED_OUT, FetchError

# Any other type may be one that a server does not offer: Epic has no MedicationStatement.
ESSENTIAL = frozenset({"Patient", "Encounter", "Condition", "Observation"})
NOT_OFFERED = frozenset({400, 403, 404, 501})
GONE = frozenset({404, 410})
MAX_MEDICATION_READS = 200
MAX_THREADS = 24
# A fetch stops itself at the deadline, and needs a moment to hand over the pages that it has.
HANDOVER_SECONDS = 0.1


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

    def note(self, key: str, kind: str, supply: Supply, reason: str = "") -> None:
        self.records.mark(kind, supply)
        gap = Gap(key, kind, supply is Supply.FAILED, reason)
        if supply is not Supply.RECEIVED and gap not in self.gaps:
            self.gaps.append(gap)


def gather(
    queries: Sequence[Query],
    patient_id: str,
    *,
    prefetch: Mapping[str, msgspec.Raw] | None = None,
    draft_orders: msgspec.Raw | None = None,
    client: FhirClient | None = None,
    now: float | None = None,
    encounter_id: str | None = None,
) -> Gathered:
    """Ends by the client's deadline. What could not be had is marked in the records, and never raised."""
    gathered = Gathered()
    if draft_orders and (problem := gathered.records.add_draft_orders(draft_orders).problem):
        gathered.note("draftOrders", "ServiceRequest", Supply.FAILED, problem)
    open_queries = {}
    for query, standing in read_prefetch(prefetch or {}, queries, patient_id, gathered.records).items():
        if standing.settled or client is None:
            gathered.note(query.key, query.kind, standing.supply, standing.reason)
        else:
            open_queries[query] = standing
    if client is not None:
        fetches = _Fetches(client, gathered, encounter_id)
        for query, standing in open_queries.items():
            fetches.start_query(query, standing, query.url(patient_id, now))
        fetches.finish()
    return gathered


@dataclass(frozen=True, slots=True)
class _Fetch:
    key: str
    kind: str
    # What a refusal with one of these statuses means. Any other error is a failure.
    excused: frozenset[int] = frozenset()
    if_excused: Supply = Supply.NOT_SUPPLIED
    records: Records = field(default_factory=Records)


class _Fetches:
    """Requests side by side. Each fills records of its own, which only the calling thread merges."""

    def __init__(self, client: FhirClient, gathered: Gathered, encounter_id: str | None) -> None:
        self._client = client
        self._gathered = gathered
        self._encounter_id = encounter_id
        self._medications: set[str] = set()
        self._running: dict[Future[None], _Fetch] = {}
        # Not shared between calls, so that one stalled server cannot keep another's queries waiting.
        self._threads = ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="fhir")

    def start_query(self, query: Query, standing: Standing, url: str) -> None:
        if query.kind == "Patient":
            self._start(_Fetch(query.key, query.kind), partial(read, self._client, url, Patient))
            return
        excused = frozenset() if query.kind in ESSENTIAL else NOT_OFFERED
        fetch = _Fetch(query.key, query.kind, excused, standing.supply if standing.has_data else Supply.NOT_SUPPLIED)
        base, page, earlier = self._client.base, standing.first_page, Page()
        # Our own Observation query is narrowed by date, where the prefetch would page through a lifetime.
        if page and page.next_url and query.kind != "Observation":
            following = base.resolve(page.next_url, found_at=base.resolve(url))
            url, earlier = (following, page) if following else (url, earlier)
        self._start(fetch, partial(search, self._client, url, query.kind, earlier))

    def finish(self) -> None:
        try:
            self._start_reads()
            while self._running:
                seconds = self._client.deadline + HANDOVER_SECONDS - time.monotonic()
                done, _ = wait(self._running, max(seconds, 0), FIRST_COMPLETED)
                if not done:
                    break
                for future in done:
                    self._collect(future, self._running.pop(future))
                self._start_reads()
            for fetch in self._running.values():
                self._gathered.note(fetch.key, fetch.kind, Supply.FAILED, TIMED_OUT)
        finally:
            self._threads.shutdown(wait=False, cancel_futures=True)

    def _start(self, fetch: _Fetch, work: Callable[[Records], None]) -> None:
        self._running[self._threads.submit(work, fetch.records)] = fetch

    def _collect(self, future: Future[None], fetch: _Fetch) -> None:
        self._gathered.records.merge(fetch.records)
        try:
            future.result()
        except FetchError as error:
            supply = fetch.if_excused if error.status in fetch.excused else Supply.FAILED
            self._gathered.note(fetch.key, fetch.kind, supply, error.reason)
        else:
            self._gathered.note(fetch.key, fetch.kind, Supply.RECEIVED)

    def _start_reads(self) -> None:
        """Ask for what the records so far refer to and do not hold."""
        records = self._gathered.records
        for reference in records.missing_medications():
            if reference in self._medications:
                continue
            if len(self._medications) == MAX_MEDICATION_READS:
                self._gathered.note("Medication", "Medication", Supply.FAILED, "too many to read")
                break
            self._medications.add(reference)
            self._start(_Fetch("Medication", "Medication"), partial(read, self._client, reference, Medication))

        if self._encounter_id and not any(fetch.kind == "Encounter" for fetch in self._running.values()):
            encounter_id, self._encounter_id = self._encounter_id, None
            if not records.has_encounter(encounter_id):
                # If the server knows no such Encounter, the search has told us all that there is.
                fetch = _Fetch("Encounter", "Encounter", GONE, Supply.RECEIVED)
                self._start(fetch, partial(read, self._client, f"Encounter/{quote(encounter_id)}", Encounter))
