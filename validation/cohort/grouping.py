"""The first pass: find whose each resource is, decoding as little of it as we can, and spill it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import msgspec

from mappers import resources as fhir
from mappers.decoding import BAD_JSON, MOST_NESTED_BUNDLES, RESOURCE_TYPES, Head, decode_resource
from mappers.facts import UNDATED
from mappers.records import reference_id
from validation.cohort.bundles import as_chart, take_apart
from validation.cohort.losses import is_cut_short, line_may_be_anyones, named_patients
from validation.cohort.sources import Passage, Piece
from validation.cohort.spill import DAMAGED, Run, Spill
from validation.follow_up import newest_arrival

MOST_FAULTS_LISTED = 100
FLUSH_BYTES = 8 << 20
WORTH_A_SEEK = 64 << 10
NOWHERE = -1  # the place in its file of an entry that was taken out of a Bundle
ABOUT_A_PATIENT = frozenset(fhir.VIEWS) - {"Patient", "Medication", "OperationOutcome"} | {"AllergyIntolerance"}
BINARY_REFERENCE = re.compile(rb"Binary\\?/([\w.-]+)")


class Link(fhir.View, frozen=True):
    reference: str | None = None


class Envelope(fhir.View, frozen=True):
    resource_type: str
    id: str | None = None
    subject: Link | None = None
    patient: Link | None = None  # an allergy's name for its subject
    medication_reference: Link | None = None


class Address(msgspec.Struct, gc=False):
    """Of a resource that belongs in one patient's chart."""

    subject: str
    kind: str
    drug: str | None = None


_envelope = msgspec.json.Decoder(Envelope).decode
_head = msgspec.json.Decoder(Head).decode


def _address(line: bytes) -> Address | Envelope | None:
    """Just the envelope of a resource that is nobody's own, and None if that cannot be decoded."""
    try:
        envelope = _envelope(line)
    except BAD_JSON:
        return None
    kind, subject, drug = envelope.resource_type, envelope.subject or envelope.patient, envelope.medication_reference
    if kind in ABOUT_A_PATIENT and subject and subject.reference and "?" not in subject.reference:
        return Address(subject.reference, kind, drug.reference if drug else None)
    if kind == "Patient" and envelope.id:
        return Address(envelope.id, kind)
    return envelope


@dataclass
class PieceReport:
    lines: int = 0
    filled: int = 0
    """The lines that are not blank, and the entries of Bundles that were taken apart."""
    bad: int = 0
    faults: list[tuple[int, str]] = field(default_factory=list)
    """The first few, each with its line's number within the piece."""
    lost_at: int | None = None
    """The first bad line that may have been about any patient."""
    cut_at: int | None = None
    """Its last line, if that is bad in a way that at the end of a file would mean that the rest is missing."""

    @property
    def usable(self) -> bool:
        return self.filled > self.bad


@dataclass
class Sorted:
    kinds: Counter[str] = field(default_factory=Counter)
    reports: list[PieceReport] = field(default_factory=list)
    newest_arrival: float = UNDATED


@dataclass(slots=True)
class _Batch:
    """One patient's lines of one type. Many exports keep them together, and then they need no copy."""

    piece: Piece
    start: int
    end: int
    in_place: bool
    lines: list[bytes] = field(default_factory=list)
    drugs: set[str] = field(default_factory=set)

    def to_spill(self) -> bytes | Passage:
        if self.in_place and self.end - self.start >= WORTH_A_SEEK:
            return self.piece.passage(self.start, self.end - len(b"\n"))
        return b"\n".join(self.lines)


def spill_pieces(spill: Spill, now: float, task: tuple[int, Sequence[Piece]]) -> Sorted:
    number, pieces = task
    sorter = _Sorter(spill, number, now)
    for piece in pieces:
        sorter.sort_piece(piece)
    sorter.flush()
    return sorter.result


class _Sorter:
    def __init__(self, spill: Spill, task: int, now: float) -> None:
        self.result = Sorted()
        self._kinds = self.result.kinds
        self._now = now
        self._spill = spill
        self._task = task
        self._flushes = 0
        self._held_bytes = 0
        self._report = PieceReport()
        self._batches: dict[tuple[str, str], _Batch] = {}  # by subject and type
        self._runs: list[Run] = []
        self._shared: dict[str, bytes] = {}

    def sort_piece(self, piece: Piece) -> None:
        self._piece = piece
        self._report = report = PieceReport()
        self.result.reports.append(report)
        for start, lines in piece.blocks():
            report.filled += len(lines)
            for address, group in groupby(lines, _address):
                alike = list(group)
                size = sum(map(len, alike))
                end = start + size + len(alike)
                if isinstance(address, Address):
                    self._hold(address, alike, start, end)
                else:
                    for number, line in enumerate(alike, start=report.lines + 1):
                        self._sort_unaddressed(address, line, number)
                report.lines += len(alike)
                self._held_bytes += size
                start = end
            self._check_end(lines)
            if self._held_bytes > FLUSH_BYTES:
                self.flush()

    def _check_end(self, lines: list[bytes]) -> None:
        report = self._report
        for blanks, line in enumerate(reversed(lines)):
            if line.strip():
                report.cut_at = report.lines - blanks if is_cut_short(line) else None
                return

    def _hold(self, address: Address, lines: list[bytes], start: int = NOWHERE, end: int = NOWHERE) -> None:
        key, piece = (address.subject, address.kind), self._piece
        if (batch := self._batches.get(key)) is None:
            batch = self._batches[key] = _Batch(piece, start, end=start, in_place=piece.is_plain)
        batch.in_place &= batch.piece is piece and batch.end == start != NOWHERE
        batch.end = end
        batch.lines += lines
        if address.drug:
            batch.drugs.add(address.drug)

    def _sort_unaddressed(self, envelope: Envelope | None, line: bytes, number: int, depth: int = 0) -> None:
        if envelope is None:
            self._sort_undecodable(line, number)
            return
        kind = envelope.resource_type
        if kind == "Medication" and envelope.id:
            self._kinds[kind] += 1
            self._shared[envelope.id] = line
        elif kind == "Binary" and envelope.id:
            self._kinds[kind] += 1
            self._shared[f"Binary/{envelope.id}"] = line
        elif kind == "Bundle" and depth < MOST_NESTED_BUNDLES:
            self._sort_bundle(line, number, depth)
        elif kind in ABOUT_A_PATIENT:
            self._fault(line, number, f"this {kind} refers to no patient by id")
        elif kind in ("Patient", "Medication"):
            self._fault(line, number, f"this {kind} has no id")
        elif kind == "OperationOutcome":
            self._fault(line, number, "an OperationOutcome, so the server may have left something out")
        elif kind in RESOURCE_TYPES and kind != "Bundle":
            self._kinds[kind] += 1
        else:
            self._fault(line, number, "not a FHIR resource that can be read")

    def _sort_undecodable(self, line: bytes, number: int) -> None:
        if not line.strip():
            self._report.filled -= 1
            return
        try:
            kind = _head(line).resource_type
        except msgspec.ValidationError:
            self._fault(line, number, "not a FHIR resource")
        except msgspec.DecodeError as error:  # its message gives the position, and quotes nothing
            self._fault(line, number, str(error))
        except BAD_JSON:
            self._fault(line, number, "JSON is not UTF-8, or is nested too deeply")
        else:
            if kind in RESOURCE_TYPES and kind not in fhir.VIEWS:  # some have a list of subjects
                self._kinds[kind] += 1
            else:
                self._fault(line, number, "its id or a reference is malformed")

    def _sort_bundle(self, bundle: bytes, number: int, depth: int) -> None:
        if chart := as_chart(bundle):
            run, kinds, encounters = chart
            self._note_arrivals(encounters)
            self._kinds.update(kinds)
            self._runs.append(run)
            return
        try:
            for line in take_apart(bundle):
                self._report.filled += 1
                if isinstance(address := _address(line), Address):
                    self._hold(address, [line])
                else:
                    self._sort_unaddressed(address, line, number, depth + 1)
        except BAD_JSON:
            self._fault(bundle, number, "not a Bundle that can be read")

    def _fault(self, line: bytes, number: int, cause: str) -> None:
        self._report.bad += 1
        if len(self._report.faults) < MOST_FAULTS_LISTED:
            self._report.faults.append((number, cause))
        # As in the hook, an entry that cannot be read marks its patient's chart as incomplete.
        for patient_id in named_patients(line):
            self._runs.append(Run(patient_id, DAMAGED, b"", []))
        if self._report.lost_at is None and line_may_be_anyones(line):
            self._report.lost_at = number

    def _note_arrivals(self, encounters: Iterable[object]) -> None:
        sound = (each for each in encounters if isinstance(each, fhir.Encounter))
        self.result.newest_arrival = max(self.result.newest_arrival, newest_arrival(sound, self._now))

    def flush(self) -> None:
        runs = self._runs
        for (subject, kind), batch in self._batches.items():
            self._kinds[kind] += len(batch.lines)
            if kind == "Encounter":
                self._note_arrivals(map(decode_resource, batch.lines))
            shared_keys = [reference_id(each) for each in batch.drugs]
            if kind == "DiagnosticReport":
                binary_ids = BINARY_REFERENCE.findall(b"\n".join(batch.lines))
                shared_keys += [f"Binary/{binary_id.decode()}" for binary_id in binary_ids]
            runs.append(Run(reference_id(subject), kind, batch.to_spill(), shared_keys))
        self._spill.write((self._task, self._flushes), runs, self._shared)
        self._flushes += 1
        self._held_bytes = 0
        for held in (self._batches, self._runs, self._shared):
            held.clear()
