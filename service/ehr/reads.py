"""A FHIR read, and a search followed to its last page. Each keeps what it got before it raises FetchError."""

import re
from urllib.parse import unquote

from mappers.records import Page, Records
from mappers.resources import AnyResource
from service.ehr.addresses import is_id
from service.ehr.client import FhirClient
from service.ehr.transport import FetchError
from service.payloads import MAX_BYTES

MAX_PAGES = 100
SOMETHING_ELSE = "it holds something other than was asked for"
FEWER_THAN_TOTAL = "it holds fewer results than its total"


def read(client: FhirClient, reference: str, view: type[AnyResource], records: Records) -> None:
    # A reference is chart text, and must not become a search or an operation.
    match = re.fullmatch(rf"(?:https?://[^?#]+/)?{view.__name__}/([^/]+)(?:/_history/[\w.-]+)?", reference)
    if not match or not is_id(wanted := unquote(match[1])):
        raise FetchError("a reference that cannot be read")
    page = records.add(client.get(reference)[1])
    if page.problem or all(resource.id != wanted for resource in records.of(view)):
        raise FetchError(page.problem or SOMETHING_ELSE)


def search(client: FhirClient, link: str, kind: str, count: int, records: Records) -> None:
    """`count` is the number of results on the pages before `link`."""
    url, body = client.get(link)
    seen, room = {url}, MAX_BYTES
    while True:
        page = records.add(body)
        count += page.count
        if page.problem or not page.is_bundle or holds_only_others(page, kind):
            raise FetchError(page.problem or SOMETHING_ELSE)
        if not page.next_url:
            if count < (page.total or 0):
                raise FetchError(FEWER_THAN_TOTAL)
            return
        if client.base.resolve(page.next_url, found_at=url) in seen:
            raise FetchError("its pages run in a loop")
        if len(seen) == MAX_PAGES:
            raise FetchError("too many pages")
        room -= len(body)
        try:
            url, body = client.get(page.next_url, found_at=url, max_bytes=room)
        except FetchError as error:
            # Without its status: a server that gave page one does offer the type.
            raise FetchError(f"{error.reason}, for a later page") from None
        seen.add(url)


def holds_only_others(page: Page, kind: str) -> bool:
    """Medications do not count, since a server may include them on a page of their own."""
    return kind not in page.kinds and bool(page.kinds - {"Medication"})
