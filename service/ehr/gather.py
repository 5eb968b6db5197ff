"""Puts one patient's records together from a prefetch and, for what that leaves open, from a FHIR server."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from math import inf

import msgspec

from mappers.facts import DAY
from mappers.queries import Query
from mappers.records import Records, Sent, Supply
from service.config.servers import Server
from service.ehr.client import FhirClient
from service.ehr.fetches import Fetches
from service.ehr.gathered import Gathered
from service.ehr.prefetch import NOT_SENT, Standing, read_prefetch

# After this share of the deadline the other queries go out anyway, so that one slow query cannot cost them all.
PATIENCE = 1 / 3
# These bring links to follow or, in a long chart, many pages.
SLOW_TO_FINISH = ("MedicationRequest", "DiagnosticReport", "ServiceRequest")


@dataclass(frozen=True, slots=True)
class FirstStep:
    """A few queries that tell whether the rest are needed."""

    queries: Sequence[Query]
    needs_the_rest: Callable[[Records], bool]


def gather(
    queries: Sequence[Query],
    patient_id: str,
    *,
    prefetch: Mapping[str, Sent] | None = None,
    draft_orders: msgspec.Raw | None = None,
    server: Server | None = None,
    client: FhirClient | None = None,
    now: float | None = None,
    encounter_id: str | None = None,
    first_step: FirstStep | None = None,
) -> Gathered:
    """Ends by the client's deadline. What could not be had is marked in the records, and never raised.

    `server` is where the prefetch came from, for when there is no `client` that may call it.
    """
    gathered, server = Gathered(), client.server if client else server
    lacks, harmless = (server.lacks, server.harmless_warnings) if server else (frozenset(), frozenset())
    if draft_orders and (problem := gathered.records.add_draft_orders(draft_orders).problem):
        gathered.note("draftOrders", "ServiceRequest", Supply.FAILED, problem)
    open_queries = {}
    for query, standing in read_prefetch(prefetch or {}, queries, patient_id, gathered.records, harmless).items():
        if not (standing.settled or standing.has_data) and lacks & {query.key, query.kind}:
            gathered.note_query(query, Supply.NOT_SUPPLIED)
        elif standing.settled or client is None or lacks & {query.key, query.kind}:
            gathered.note_query(query, standing.supply, standing.reason)
        else:
            open_queries[query] = standing
    if client is None:
        return gathered
    with closing(Fetches(client, gathered, patient_id, encounter_id, now)) as fetches:
        if first_step:
            _start_first(first_step, queries, open_queries, fetches)
            in_time = fetches.wait_until(time.monotonic() + PATIENCE * client.seconds)
            more = bool(open_queries) or fetches.has_links_to_follow()
            if in_time and more and not first_step.needs_the_rest(gathered.records):
                gathered.skipped = frozenset(query.kind for query in open_queries)
                return gathered
        for query in sorted(open_queries, key=_is_slow_to_finish, reverse=True):
            fetches.start(query, open_queries[query])
        fetches.finish()
    return gathered


def _start_first(
    first_step: FirstStep, queries: Sequence[Query], open_queries: dict[Query, Standing], fetches: Fetches
) -> None:
    """Takes them from `open_queries`. One that is none of `queries` stands in for the open ones of its type."""
    open_kinds = {query.kind for query in open_queries}
    for query in first_step.queries:
        if query in open_queries or (query not in queries and query.kind in open_kinds):
            fetches.start(query, open_queries.pop(query, NOT_SENT))


def _is_slow_to_finish(query: Query) -> bool:
    return query.kind in SLOW_TO_FINISH or 30 * DAY < query.look_back < inf
