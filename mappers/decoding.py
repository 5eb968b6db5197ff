"""FHIR JSON → views, so that one bad entry spoils only itself."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from typing import Any, final

import msgspec

from mappers.resources import VIEWS, AllergyIntolerance, AnyResource, Observation, OperationOutcome, View
from mappers.terminology import DATA
from mappers.unread import KINDS, Skimmed, skim

Json = bytes | memoryview | msgspec.Raw
BAD_JSON = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)
RESOURCE_TYPES = frozenset((DATA / "resource-types.txt").read_text(encoding="utf-8").split())
MOST_DAMAGED_ENTRIES = 1000
MOST_NESTED_BUNDLES = 3
SALVAGED = VIEWS | {"AllergyIntolerance": AllergyIntolerance}


class UnreadableError(ValueError):
    """Nothing can be had from this JSON. The message holds no patient data."""


class Link(View, frozen=True):
    relation: str = ""
    url: str = ""


class Entry(View, frozen=True):
    resource: AnyResource
    full_url: str = ""


class Bundle(View, frozen=True, tag_field="resourceType", tag=True):
    link: tuple[Link, ...] = ()
    entry: tuple[Entry, ...] = ()
    total: int | None = None


class RawEntry(View, frozen=True):
    resource: msgspec.Raw
    full_url: str | None = None


class Head(View, frozen=True):
    resource_type: str


class RawBundle(View, frozen=True):
    link: tuple[Link, ...] | None = None
    entry: tuple[msgspec.Raw, ...] | None = None
    total: float | str | None = None


@final
class Other(msgspec.Struct, frozen=True):
    """A sound resource of a type that we do not interpret."""

    kind: str
    skimmed: Skimmed | None = None


@final
class Damaged(msgspec.Struct, frozen=True):
    resource: AnyResource | None = None  # what survived
    lost: frozenset[str] = frozenset()


Sound = Bundle | AnyResource  # decodes in one call
Decoded = AnyResource | Other | Damaged


class Document(msgspec.Struct):
    entries: list[tuple[str, Decoded]]  # with each one's fullUrl
    is_bundle: bool = False
    next_url: str | None = None
    total: int | None = None
    observations: list[Observation] = []  # most of a chart, and nothing that we read refers to their fullUrl

    def kinds(self) -> frozenset[str]:
        """The types that it holds, of those that we interpret."""
        if not self.entries:
            return frozenset(["Observation"] if self.observations else [])
        views = {type(entry) for _, entry in self.entries}
        if Damaged in views:  # of these two, nothing damaged is kept
            kept = (entry.resource for _, entry in self.entries if isinstance(entry, Damaged))
            views |= set(map(type, kept)) - {type(None), Observation, AllergyIntolerance}
        if self.observations:
            views.add(Observation)
        return frozenset([view.__name__ for view in views - {Other, Damaged, OperationOutcome}])

    def matches(self, kind: str | None = None) -> set[object]:
        """One member for each distinct resource, of one type or of all, to count against `total`."""
        found: set[object] = set()
        if kind in (None, "Observation"):
            found.update([observation.id or id(observation) for observation in self.observations])
        for full_url, entry in self.entries:
            resource = entry.resource if type(entry) is Damaged else entry
            if resource is None or type(resource) is OperationOutcome:
                continue
            its_kind = resource.kind if type(resource) is Other else type(resource).__name__
            if kind is None or kind == its_kind:
                name = getattr(resource, "id", "") or full_url or id(entry)
                found.add(name if its_kind == "Observation" else (its_kind, name))
        return found

    @property
    def is_partial(self) -> bool:
        """For a Bundle that stands alone, and whose other pages we cannot ask for."""
        return self.next_url is not None or (self.total is not None and len(self.matches()) < self.total)


_whole = msgspec.json.Decoder(Sound)
_resource = msgspec.json.Decoder(AnyResource)
_head = msgspec.json.Decoder(Head)
_raw_bundle = msgspec.json.Decoder(RawBundle)
_raw_entry = msgspec.json.Decoder(RawEntry)


def decode(json: Json) -> Document:
    """A Bundle or one resource. A sound Bundle takes one call; otherwise each entry is decoded apart."""
    data = memoryview(json)
    data = data[len(BOM_UTF8) :] if bytes(data[: len(BOM_UTF8)]) == BOM_UTF8 else data
    if is_a_flood(data):
        raise UnreadableError("it is not FHIR: it holds far more values than any chart of its size")
    try:
        return as_document(_whole.decode(data))
    except BAD_JSON:
        return _decode_apart(data, depth=1)


def as_document(whole: Sound) -> Document:
    if not isinstance(whole, Bundle):
        return Document([("", whole)])
    document = Document([], True, _next(whole.link), whole.total)
    for entry in whole.entry:
        if type(resource := entry.resource) is Observation:
            document.observations.append(resource)
        else:
            document.entries.append((entry.full_url, resource))
    return document


def is_a_flood(data: bytes | memoryview) -> bool:
    """A chart has some 25 bytes to a value. Megabytes of "{}," would take gigabytes as objects."""
    if len(data) <= 2**18:
        return False
    import numpy as np  # ten times as fast at counting as bytes, and slow to import

    # In pieces, since one array of the whole size would be fresh memory at every call.
    pieces = np.array_split(np.frombuffer(data, np.uint8), len(data) >> 17)
    return sum(int(np.count_nonzero(piece == ord(","))) for piece in pieces) > len(data) // 8


def _next(links: tuple[Link, ...]) -> str | None:
    return next((link.url for link in links if link.relation.lower() == "next"), None) if links else None


def _decode_apart(json: Json, depth: int) -> Document:
    try:
        if _head.decode(json).resource_type != "Bundle":
            return Document([("", decode_resource(json))])
        bundle = _raw_bundle.decode(json)
    except msgspec.ValidationError as error:
        raise UnreadableError("it is not a FHIR Bundle or resource") from error
    except RecursionError as error:
        raise UnreadableError("it is nested too deeply") from error
    except BAD_JSON as error:
        raise UnreadableError(f"it is not valid JSON in UTF-8 ({_position(error)})") from error

    total = str(bundle.total).removesuffix(".0")
    document = Document(
        [], True, _next(bundle.link or ()), int(total) if total.isdecimal() and len(total) < 12 else None
    )
    damaged = 0
    for raw in bundle.entry or ():
        for full_url, decoded in _decode_entry(raw, depth):
            document.entries.append((full_url, decoded))
            damaged += isinstance(decoded, Damaged)
        if damaged > MOST_DAMAGED_ENTRIES:
            raise UnreadableError(f"over {MOST_DAMAGED_ENTRIES} of its entries are damaged")
    return document


def _position(error: Exception) -> str:
    return (
        f"byte {error.start}"
        if isinstance(error, UnicodeDecodeError)
        else str(error).removeprefix("JSON is malformed: ")
    )


def _decode_entry(raw: msgspec.Raw, depth: int) -> Iterator[tuple[str, Decoded]]:
    try:
        entry = _raw_entry.decode(raw)
        decoded = decode_resource(entry.resource)
        if decoded != Other("Bundle"):
            yield entry.full_url or "", decoded
            return
        inner = _decode_apart(entry.resource, depth + 1) if depth < MOST_NESTED_BUNDLES else None
    except (*BAD_JSON, UnreadableError):
        inner = None
    if inner:
        yield from inner.entries
    if inner is None or inner.is_partial:
        yield "", Damaged()


def decode_resource(json: Json) -> Decoded:
    try:
        resource: AnyResource = _resource.decode(json)
    except BAD_JSON:
        return _salvage(json)
    return resource


def decode_lines(ndjson: bytes) -> Sequence[Decoded]:
    """Sound lines take one call; otherwise each is decoded apart."""
    try:
        return _resource.decode_lines(ndjson)
    except BAD_JSON:
        return [decode_resource(line) for line in ndjson.split(b"\n")]


def _salvage(json: Json) -> Decoded:
    try:
        kind = _head.decode(json).resource_type
        if kind in KINDS:
            return Other(kind, skim(kind, msgspec.json.decode(json)))
        if kind not in SALVAGED:
            return Other(kind) if kind in RESOURCE_TYPES else Damaged()
        fields = _without_nulls(msgspec.json.decode(json))
        view = SALVAGED[kind]
        lost = frozenset(name for name in view.__struct_encode_fields__ if not _fits(fields, name, view))
        resource = _as_view({name: value for name, value in fields.items() if name not in lost}, view)
    except BAD_JSON:
        return Damaged()
    return Damaged(resource, lost) if lost else resource


def _fits(fields: dict[str, Any], name: str, view: type[AnyResource]) -> bool:
    try:
        if name in fields:
            _as_view({name: fields[name]}, view)
    except msgspec.ValidationError:
        return False
    return True


def _as_view(fields: dict[str, Any], view: type[AnyResource]) -> AnyResource:
    return msgspec.json.decode(msgspec.json.encode(fields), type=view)


def _without_nulls(value: Any) -> Any:
    """Some serializers write every absent field as null."""
    if isinstance(value, dict):
        return {name: _without_nulls(member) for name, member in value.items() if member is not None}
    if isinstance(value, list):
        return [_without_nulls(member) for member in value]
    return value
