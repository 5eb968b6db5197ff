"""The resources gathered for one patient, and how wholly each type arrived."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import IntEnum
from itertools import repeat
from typing import Any, Self, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from mappers import resources as fhir
from mappers.decoding import (
    Damaged,
    Decoded,
    Document,
    Json,
    Other,
    UnreadableError,
    decode,
    decode_lines,
)
from mappers.outcomes import ERROR, Remark, remarks_in
from mappers.unread import Skimmed

ViewT = TypeVar("ViewT", bound=fhir.AnyResource)
Sent = Json | Document | None
PAST_DRUG = frozenset({"stopped", "completed", "cancelled", "entered-in-error", "not-taken", "not-done"})


class ChartError(ValueError):
    """There is no chart to read. The message names the cause and holds no patient data."""


class Supply(IntEnum):
    RECEIVED = 0
    NOT_SUPPLIED = 1
    FAILED = 2


class Page(Struct, frozen=True):
    """What one prefetch value or reply held."""

    document: Document = field(default_factory=lambda: Document([]))
    problem: str | None = None
    kinds: frozenset[str] = frozenset()
    remarks: tuple[Remark, ...] = ()
    is_null: bool = False


def reference_id(reference: str) -> str:
    """The id in a reference, whether relative, absolute, versioned or a URN.

    >>> reference_id("https://ehr.example/fhir/Patient/p/_history/2"), reference_id("urn:uuid:1a")
    ('p', '1a')
    """
    return reference.partition("/_history")[0].rstrip("/").rpartition("/")[2].removeprefix("urn:uuid:")


class Records:
    def __init__(self) -> None:
        self._resources: dict[type, list[fhir.AnyResource]] = defaultdict(list)
        self._supply: dict[str, Supply] = {}
        self._unmarked = Supply.NOT_SUPPLIED
        self.full_urls: dict[str, tuple[str, str]] = {}  # → type and id
        self.damaged: list[Damaged] = []
        self.unread: list[Skimmed] = []
        self.draft_orders: list[fhir.ServiceRequest] = []
        self.draft_drugs: list[fhir.MedicationRequest] = []

    @classmethod
    def from_bundle(cls, json: Json) -> Self:
        """A file is the whole chart: a type that it lacks is an empty list."""
        records = cls()
        records._unmarked = Supply.RECEIVED
        try:
            document = decode(json)
        except UnreadableError as error:
            raise ChartError(f"cannot read a Bundle: {error}") from None
        if not document.is_bundle:
            raise ChartError("expected a FHIR Bundle that holds the patient's chart")
        if any(remark.problem() for remark in records._keep_all(document)) or document.is_partial:
            records._unmarked = Supply.FAILED
        return records

    @classmethod
    def from_resources(cls, resources: Iterable[bytes]) -> Self:
        """Each is one resource on one line, or several as NDJSON."""
        records = cls()
        records._unmarked = Supply.RECEIVED
        for lines in resources:
            records._keep(zip(repeat(""), decode_lines(lines)))
        return records

    def add(self, value: Sent, harmless_warnings: Collection[str] = ()) -> Page:
        """Takes a prefetch value or a server's reply, whatever it holds."""
        if value is None or (not isinstance(value, Document) and len(value) < 16 and bytes(value).strip() == b"null"):
            return Page(is_null=True)
        try:
            document = value if isinstance(value, Document) else decode(value)
        except UnreadableError as error:
            return Page(problem=str(error))
        if not document.is_bundle:
            only = document.entries[0][1]
            if isinstance(only, fhir.OperationOutcome):
                return Page(problem=ERROR, remarks=tuple(remarks_in(only)))
            if only == Damaged():
                return Page(problem="it is not a FHIR Bundle or resource")
        remarks = self._keep_all(document)
        problems = [problem for remark in remarks if (problem := remark.problem(harmless_warnings))]
        return Page(document, problems[0] if problems else None, document.kinds(), tuple(remarks))

    def add_binary(self, binary: fhir.Binary) -> None:
        self._resources[fhir.Binary].append(binary)

    def _keep_all(self, document: Document) -> list[Remark]:
        if document.observations:
            self._resources[fhir.Observation] += document.observations
        return self._keep(document.entries) if document.entries else []

    def _keep(self, entries: Iterable[tuple[str, Decoded]]) -> list[Remark]:
        """Files each entry, and returns what the server said of them."""
        remarks: list[Remark] = []
        for full_url, entry in entries:
            if type(entry) is fhir.Observation:
                self._resources[fhir.Observation].append(entry)
            elif type(entry) is fhir.OperationOutcome:
                remarks += remarks_in(entry)
            elif type(entry) is Other:
                self.full_urls[full_url] = (entry.kind, "")
                self.unread += filter(None, [entry.skimmed])
            elif type(entry) is not Damaged:
                resource = entry if entry.id else replace(entry, id=reference_id(full_url))
                self._resources[type(resource)].append(resource)
                self.full_urls[full_url] = (type(resource).__name__, resource.id)
            elif isinstance(entry.resource, fhir.AllergyIntolerance):
                self.mark("AllergyIntolerance", Supply.FAILED)  # which spoils that list, and not the chart
            else:
                self.damaged.append(entry)
                if entry.resource is not None and not isinstance(entry.resource, fhir.Observation):
                    remarks += self._keep([(full_url, entry.resource)])
        self.full_urls.pop("", None)
        return remarks

    def add_draft_orders(self, json: Json) -> Page:
        """The orders being signed. They are kept apart, since a drafted drug is not a drug being taken."""
        drafts = type(self)()
        page = drafts.add(json)
        self.draft_orders += drafts.of(fhir.ServiceRequest)
        self.draft_drugs += drafts.of(fhir.MedicationRequest)
        self._resources[fhir.Medication] += drafts.of(fhir.Medication)
        return page

    def merge(self, other: "Records") -> None:
        for view, resources in other._resources.items():
            self._resources[view] += resources
        for kind, supply in other._supply.items():
            self.mark(kind, supply)
        self.full_urls |= other.full_urls
        self.damaged += other.damaged
        self.unread += other.unread
        self.draft_orders += other.draft_orders
        self.draft_drugs += other.draft_drugs

    def mark(self, kind: str, supply: Supply) -> None:
        self._supply[kind] = max(supply, self._supply.get(kind, supply))

    def supply(self, kind: str) -> Supply:
        return self._supply.get(kind, self._unmarked)

    def is_marked(self, kind: str) -> bool:
        return kind in self._supply

    def of(self, view: type[ViewT]) -> list[ViewT]:
        found: list[Any] = self._resources.get(view, [])
        return found

    def id_in(self, reference: str) -> str:
        known = self.full_urls.get(reference)
        return known[1] if known else reference_id(reference)

    def has_patient(self, patient_id: str) -> bool:
        return any(patient.id == patient_id for patient in self.of(fhir.Patient))

    def has_encounter(self, encounter_id: str) -> bool:
        return any(encounter.id == encounter_id for encounter in self.of(fhir.Encounter))

    def binary_at(self, url: str) -> fhir.Binary | None:
        """The content that an attachment's `url` links to, if we have it."""
        wanted = self.id_in(url)
        return next((binary for binary in self.of(fhir.Binary) if wanted and binary.id == wanted), None)

    def missing_medications(self) -> list[str]:
        """References to the Medications that we lack, of doses and of drugs that may be current or about to be."""
        held = {medication.id for medication in self.of(fhir.Medication)}
        listed: list[fhir.DrugUse] = [*self.of(fhir.MedicationStatement), *self.of(fhir.MedicationRequest)]
        uses = [use for use in listed if use.status not in PAST_DRUG]
        uses += [*self.of(fhir.MedicationAdministration), *self.draft_drugs]
        references = dict.fromkeys(use.medication_reference.reference for use in uses if use.medication_reference)
        return [ref for ref in references if ref and not ref.startswith(("#", "urn:")) and self.id_in(ref) not in held]
