"""Resources on disk, split by patient into partitions that each fit in memory."""

import os
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import msgspec

from mappers import resources as fhir
from mappers.decoding import Damaged, decode_resource
from mappers.records import Records, reference_id
from validation.cohort.sources import Passage

Place = tuple[int, int]
"""Where in the export something was read. It restores the files' order, whichever process got there first."""

LOCK_WAIT_SECONDS = 600
DAMAGED = "damaged"
"""The kind of run that says only that an entry of this patient could not be read."""


class Run(msgspec.Struct, array_like=True, gc=False):
    """Some of a patient's resources of one type, as NDJSON; or one Bundle that is wholly theirs."""

    patient_id: str
    kind: str
    lines: bytes | Passage
    shared_keys: list[str]
    """What they refer to that is no patient's own: a Medication by its id, or a Binary as `Binary/id`."""


@dataclass
class PatientResources:
    patient_id: str
    incomplete: bool
    by_kind: defaultdict[str, list[bytes | Passage]] = field(default_factory=lambda: defaultdict(list))

    def visits(self) -> Records:
        """Enough to tell who they are and when they came."""
        records = Records.from_resources(self._lines("Patient", "Encounter"))
        for bundle in map(Records.from_bundle, self._lines("Bundle")):
            records.merge(bundle)
            for kind in fhir.VIEWS:
                records.mark(kind, bundle.supply(kind))
        if self.incomplete:
            records.damaged.append(Damaged())
        return records

    def the_rest(self) -> Records:
        return Records.from_resources(self._lines(*sorted(self.by_kind.keys() - {"Patient", "Encounter", "Bundle"})))

    def whole(self) -> "PatientResources":
        """For a machine that cannot see the export."""
        return replace(self, by_kind=defaultdict(list, {kind: [*self._lines(kind)] for kind in self.by_kind}))

    def _lines(self, *kinds: str) -> list[bytes]:
        runs = (run for kind in kinds for run in self.by_kind.get(kind, ()))
        return [run.read() if isinstance(run, Passage) else run for run in runs]


def _rank(patient_id: str) -> int:
    return zlib.crc32(patient_id.encode())


@dataclass(frozen=True)
class Spill:
    """Any number of processes may write at once. Patients come back in one order, however many partitions there are."""

    folder: Path
    partitions: int
    incomplete: bool = False
    """Some of the export was lost, and it may have been anyone's."""

    def prepare(self) -> None:
        for partition in range(self.partitions):
            (self.folder / str(partition)).mkdir()
        with closing(self._shared()) as database:
            database.execute("CREATE TABLE shared (id, task, block, json, PRIMARY KEY (id, task, block))")

    def write(self, place: Place, runs: Iterable[Run], shared: dict[str, bytes]) -> None:
        shares: defaultdict[int, list[Run]] = defaultdict(list)
        for run in runs:
            shares[_rank(run.patient_id) * self.partitions >> 32].append(run)
        for partition, share in shares.items():
            frame = msgspec.msgpack.encode((place, share))
            with (self.folder / str(partition) / str(os.getpid())).open("ab") as file:
                file.writelines((len(frame).to_bytes(8), frame))
        if shared:
            with closing(self._shared()) as database, database:
                rows = ((key, *place, json) for key, json in shared.items())
                database.executemany("INSERT INTO shared VALUES (?, ?, ?, ?)", rows)

    def read(self, partition: int) -> list[PatientResources]:
        """The partition's patients, each with the Medications and Binaries that their resources refer to."""
        patients: dict[str, PatientResources] = {}
        wanted: defaultdict[str, set[str]] = defaultdict(set)
        for _, runs in sorted(self._frames(partition), key=lambda frame: frame[0]):
            for run in runs:
                if run.patient_id not in patients:
                    patients[run.patient_id] = PatientResources(run.patient_id, self.incomplete)
                if run.kind == DAMAGED:
                    patients[run.patient_id].incomplete = True
                else:
                    patients[run.patient_id].by_kind[run.kind].append(run.lines)
                if run.shared_keys:
                    wanted[run.patient_id].update(run.shared_keys)
        with closing(self._shared()) as database:
            find = cache(partial(_with_ingredients, database))
            for patient_id, keys in wanted.items():
                found = dict.fromkeys(json for key in sorted(keys) for json in find(key))
                patients[patient_id].by_kind["shared"] = list(found)
        return [patients[key] for key in sorted(patients, key=lambda key: (_rank(key), key))]

    def _frames(self, partition: int) -> Iterator[tuple[Place, list[Run]]]:
        for path in (self.folder / str(partition)).iterdir():
            with path.open("rb") as file:
                while size := int.from_bytes(file.read(8)):
                    yield msgspec.msgpack.decode(file.read(size), type=tuple[Place, list[Run]])

    def _shared(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.folder / "shared.db", timeout=LOCK_WAIT_SECONDS)
        database.execute("PRAGMA synchronous = OFF")
        return database


def _with_ingredients(database: sqlite3.Connection, first_key: str) -> list[bytes]:
    found: list[bytes] = []
    ids = [first_key]
    for key in ids:
        for (json,) in database.execute("SELECT json FROM shared WHERE id = ? ORDER BY task, block", (key,)):
            found.append(json)
            if b"itemReference" in json and isinstance(medication := decode_resource(json), fhir.Medication):
                parts = (item.item_reference.reference for item in medication.ingredient if item.item_reference)
                ids += [part for part in map(reference_id, parts) if part not in ids]
    return found
