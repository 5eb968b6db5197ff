"""Fetches side by side, a few at a time, with the reads that their results call for."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import quote

from mappers.attachments import missing_attachments
from mappers.queries import Query, undated_query
from mappers.records import Supply
from mappers.resources import Encounter, Medication, Patient
from service.config.servers import ESSENTIAL
from service.ehr.client import FhirClient
from service.ehr.gathered import Gathered
from service.ehr.prefetch import NOT_SENT, Standing
from service.ehr.reads import BADLY_PUT, Fetch, FilterIgnored, TooLong
from service.ehr.transport import TIMED_OUT, FetchError

# A server may not offer a type: Epic has no MedicationStatement. A 400 says only that it did not like the question.
NOT_OFFERED = frozenset({403, 404, 501})
GONE = frozenset({404, 410})
MOST_READS = {"Medication": 200, "Binary": 20}
# A fetch stops itself at the deadline, and needs a moment to hand over the pages that it has.
HANDOVER_SECONDS = 0.1

Work = Callable[[Fetch], None]


@dataclass(frozen=True, slots=True)
class _Job:
    query: Query
    # What a refusal with one of these statuses means. Any other error is a failure.
    excused: frozenset[int] = frozenset()
    if_excused: Supply = Supply.NOT_SUPPLIED


class Fetches:
    """Only the calling thread touches what has been gathered."""

    def __init__(
        self, client: FhirClient, gathered: Gathered, patient_id: str, encounter_id: str | None, now: float | None
    ) -> None:
        self._client = client
        self._gathered = gathered
        self._patient_id = patient_id
        self._encounter_id = encounter_id
        self._now = now
        self._running: dict[Future[None], tuple[_Job, Fetch]] = {}
        self._searched: dict[str, Query] = {}
        self._followed: dict[str, set[str]] = {kind: set() for kind in MOST_READS}
        # Not shared between calls, so that one stalled server cannot keep another's queries waiting.
        self._threads = ThreadPoolExecutor(client.server.concurrency, thread_name_prefix="fhir")

    def start(self, query: Query, standing: Standing = NOT_SENT) -> None:
        self._searched[query.key] = query
        if query.kind == "Patient":
            url = query.url(self._patient_id, None)
            self._start(_Job(query), partial(Fetch.read, reference=url, view=Patient))
            return
        excused = frozenset() if query.kind in ESSENTIAL else NOT_OFFERED
        job = _Job(query, NOT_OFFERED | BADLY_PUT if query.optional else excused, standing.if_refused)
        self._start(job, lambda fetch: fetch.search(query, self._patient_id, self._now, standing.first_page))

    def has_links_to_follow(self) -> bool:
        return any(self._links())

    def wait_until(self, deadline: float) -> bool:
        """Whether all that was started has ended by then. Of reads, it adds only that of the visit."""
        return self._run(deadline, self._read_the_visit)

    def finish(self) -> None:
        self._run(self._client.deadline + HANDOVER_SECONDS, self._follow_up)
        for job, fetch in self._running.values():
            self._note(job, fetch, Supply.FAILED, TIMED_OUT)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _run(self, deadline: float, start_more: Callable[[], None]) -> bool:
        start_more()
        while self._running:
            done, _ = wait(self._running, max(deadline - time.monotonic(), 0), FIRST_COMPLETED)
            if not done:
                return False
            for future in done:
                self._collect(future, *self._running.pop(future))
            start_more()
        return True

    def _start(self, job: _Job, work: Work) -> None:
        fetch = Fetch(self._client, job.query.key, job.query.kind)
        self._running[self._threads.submit(_timed, work, fetch)] = job, fetch

    def _collect(self, future: Future[None], job: _Job, fetch: Fetch) -> None:
        self._gathered.records.merge(fetch.records)
        # Raised here, it would hold this frame in a cycle, and so the whole chart until a full collection.
        error = future.exception()
        if error is None:
            self._note(job, fetch, Supply.RECEIVED)
        elif isinstance(error, TooLong):
            self._note(job, fetch, Supply.RECEIVED, "it is long, so narrower queries took its place")
            for query in job.query.narrower:
                # The server offers the type, so no refusal is excused.
                self.start(query, Standing(Supply.FAILED, has_data=True))
        elif isinstance(error, FetchError):
            excused = error.status in job.excused or isinstance(error, FilterIgnored)
            self._note(job, fetch, job.if_excused if excused else Supply.FAILED, error.reason)
        else:
            raise error

    def _note(self, job: _Job, fetch: Fetch, supply: Supply, reason: str = "") -> None:
        self._gathered.tallies.append(replace(fetch.tally, supply=supply, reason=reason))
        self._gathered.note_query(job.query, supply, reason)

    def _follow_up(self) -> None:
        self._read_the_visit()
        self._search_for_the_undated()
        for job, link, work in self._links():
            kind = job.query.kind
            if len(self._followed[kind]) == MOST_READS[kind]:
                self._gathered.note(kind, kind, Supply.FAILED, "too many to read")
                continue
            self._followed[kind].add(link)
            self._start(job, work)

    def _read_the_visit(self) -> None:
        if not self._encounter_id or any(job.query.kind == "Encounter" for job, _ in self._running.values()):
            return
        encounter_id, self._encounter_id = self._encounter_id, None
        if not self._gathered.records.has_encounter(encounter_id):
            # If the server knows no such Encounter, the search has told us all that there is.
            job = _Job(Query("Encounter", "Encounter"), GONE, Supply.RECEIVED)
            self._start(job, partial(Fetch.read, reference=f"Encounter/{quote(encounter_id)}", view=Encounter))

    def _search_for_the_undated(self) -> None:
        narrowed = [query for query in self._searched.values() if query.is_narrowed(self._now)]
        for query in filter(None, (undated_query(query.kind) for query in narrowed)):
            if query.key not in self._searched and query.key not in self._client.server.lacks:
                self.start(query)

    def _links(self) -> Iterator[tuple[_Job, str, Work]]:
        """What the records so far refer to and do not hold, and we have not yet asked for."""
        records, lacks = self._gathered.records, self._client.server.lacks
        for form in missing_attachments(records, self._now) if "Binary" not in lacks else ():
            if form.url not in self._followed["Binary"]:
                yield (
                    _Job(Query("Binary", "Binary"), NOT_OFFERED),
                    form.url,
                    partial(Fetch.read_attachment, attachment=form),
                )
        for link in records.missing_medications() if "Medication" not in lacks else ():
            if link not in self._followed["Medication"]:
                yield (
                    _Job(Query("Medication", "Medication")),
                    link,
                    partial(Fetch.read, reference=link, view=Medication),
                )


def _timed(work: Work, fetch: Fetch) -> None:
    began = time.monotonic()
    try:
        work(fetch)
    finally:
        fetch.tally.seconds = time.monotonic() - began
