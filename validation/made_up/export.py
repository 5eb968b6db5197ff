"""Writes a made-up cohort as a FHIR Bulk Data export, with its outcomes beside it."""

import csv
import errno
import gzip
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from tqdm import tqdm

from validation.made_up.patients import draw_case

KINDS = (
    "Patient",
    "Encounter",
    "Condition",
    "Observation",
    "DiagnosticReport",
    "Procedure",
    "MedicationStatement",
    "QuestionnaireResponse",
)
FILES = {kind: f"made-up.{kind}.ndjson.gz" for kind in KINDS}
OUTCOMES = "outcomes.csv"


def write_export(folder: Path, *, patients: int, seed: int) -> int:
    """Return the number of resources. The folder must be new, empty, or an earlier made-up cohort."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / FILES["Patient"]).exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
        raise FileExistsError(errno.EEXIST, "it holds other files, and made-up patients must not mix with real ones")
    with TemporaryDirectory(dir=folder, prefix=".") as draft:
        count = _write_files(Path(draft), patients, seed)
        for file in Path(draft).iterdir():
            file.replace(folder / file.name)
    return count


def _write_files(folder: Path, patients: int, seed: int) -> int:
    count = 0
    with ExitStack() as stack:
        files = {
            kind: stack.enter_context(gzip.GzipFile(folder / name, "wb", compresslevel=3, mtime=0))
            for kind, name in FILES.items()
        }
        outcomes = csv.writer(stack.enter_context((folder / OUTCOMES).open("w", encoding="utf-8", newline="")))
        outcomes.writerow(("patient_id", "encounter_id", "outcome"))
        for number in tqdm(range(1, patients + 1), unit=" patients", disable=None, leave=False):
            case = draw_case(seed, number)
            count += len(case.resources)
            for resource in case.resources:
                files[resource["resourceType"]].write(msgspec.json.encode(resource) + b"\n")
            if case.outcome is not None:
                outcomes.writerow((case.patient_id, case.encounter_id, int(case.outcome)))
    return count
