"""What a caller's prefetch settles for each of our queries, before anything is fetched."""

from collections.abc import Collection, Mapping, Sequence

import msgspec

from mappers.queries import Query
from mappers.records import Page, Records, Sent, Supply
from service.ehr.reads import FEWER_THAN_TOTAL, SOMETHING_ELSE, holds_only_others


class Standing(msgspec.Struct, frozen=True):
    """Where a query stands if no more can be had. `settled` means that there is no need to try."""

    supply: Supply
    reason: str = ""
    settled: bool = False
    has_data: bool = False
    first_page: Page | None = None  # set if paging can go on from here

    @property
    def if_refused(self) -> Supply:
        """Where it stands once we learn that the server does not offer it to us."""
        return self.supply if self.has_data else Supply.NOT_SUPPLIED


NOT_SENT = Standing(Supply.NOT_SUPPLIED, "not sent")


def read_prefetch(
    prefetch: Mapping[str, Sent],
    queries: Sequence[Query],
    patient_id: str,
    records: Records,
    harmless_warnings: Collection[str],
) -> dict[Query, Standing]:
    """Add every value to `records`, whatever its key."""
    pages = {key: records.add(value, harmless_warnings) for key, value in prefetch.items()}
    # A caller's own key may share a name with one of ours, and hold something else.
    ours = {
        query: pages.pop(query.key)
        for query in queries
        if query.key in pages and not holds_only_others(pages[query.key], query.kind)
    }
    theirs = list(pages.values())
    standings = {}
    for query in queries:
        page = ours.get(query)
        if query.kind == "Patient":
            standings[query] = _of_patient(page, records.has_patient(patient_id))
        elif page is None:
            standings[query] = _under_their_keys(query, theirs)
        else:
            standings[query] = _under_our_key(query, page)
    return standings


def _of_patient(page: Page | None, found: bool) -> Standing:
    if found:
        return Standing(Supply.RECEIVED, settled=True)
    return Standing(Supply.FAILED, (page.problem or "it does not hold this patient") if page else "not sent")


def _under_our_key(query: Query, page: Page) -> Standing:
    has_data = query.kind in page.kinds or page.document.next_url is not None
    if not (page.is_null or has_data or page.document.is_bundle):
        return Standing(Supply.FAILED, page.problem or SOMETHING_ELSE)
    if reason := _shortfall(page, query.kind):
        resumable = page.document.next_url and not page.problem
        return Standing(Supply.FAILED, reason, has_data=has_data, first_page=page if resumable else None)
    return Standing(Supply.RECEIVED, settled=True)


def _under_their_keys(query: Query, pages: Sequence[Page]) -> Standing:
    if holding := [page for page in pages if query.kind in page.kinds]:
        reason = next(filter(None, (_shortfall(page, query.kind) for page in holding)), "")
        return Standing(Supply.FAILED if reason else Supply.RECEIVED, reason, has_data=True)
    # A failed query does not say what it asked for, so it may have been this.
    if any(page.problem and not page.kinds for page in pages):
        return Standing(Supply.FAILED, "not sent, and a query under another key failed")
    return NOT_SENT


def _shortfall(page: Page, kind: str) -> str | None:
    if page.problem:
        return page.problem
    if page.document.next_url:
        return "only its first page was sent"
    # A mixed Bundle's total also counts the types that we do not read. Included Medications are never among it.
    is_one_search, total = page.kinds <= {kind, "Medication"}, page.document.total
    return FEWER_THAN_TOTAL if is_one_search and total and len(page.document.matches(kind)) < total else None
