"""An export in, a table of rows out."""

import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from tqdm import tqdm

from validation.cohort.grouping import spill_pieces
from validation.cohort.rows import Row
from validation.cohort.scoring import Scoring, score_partition, score_patients
from validation.cohort.sources import ExportError, Piece, find_pieces
from validation.cohort.spill import Spill
from validation.cohort.summary import Summary
from validation.cohort.table import write_table
from validation.cohort.workers import Workers, cluster_workers, local_workers, usable_cores

PARTITION_BYTES = 16 << 20
TASK_BYTES = 16 << 20
PARTITIONS_PER_WORKER = 4


def score_export(
    paths: Sequence[Path], out: Path, scoring: Scoring, *, workers: int | None = None, scheduler: str | None = None
) -> tuple[int, Summary]:
    """Returns the number of rows written, and what was seen on the way."""
    summary = Summary()
    with closing(_rows(paths, scoring, summary, workers or usable_cores(), scheduler)) as rows:
        return write_table(rows, out), summary


def _rows(
    paths: Sequence[Path], scoring: Scoring, summary: Summary, cores: int, scheduler: str | None
) -> Generator[Row, None, None]:
    pieces, summary.skipped_files = find_pieces(paths)
    if not pieces:
        nothing = f"found no FHIR NDJSON or Bundle, plain or gzipped, in {', '.join(map(str, paths))}"
        raise ExportError("; ".join([nothing, *islice(summary.warnings(), 3)]))
    try:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="cardiac-cds-")))
            cluster = stack.enter_context(cluster_workers(scheduler)) if scheduler else None
            local = stack.enter_context(local_workers(cores))
            size = sum(piece.text_bytes for piece in pieces)
            spill = Spill(folder, max(size // PARTITION_BYTES, PARTITIONS_PER_WORKER * (cluster or local).count))
            _group(pieces, spill, local, summary)

            partitions = range(spill.partitions)
            if cluster:  # its workers see none of our files
                results = cluster.map(partial(score_patients, scoring), map(spill.read, partitions))
            else:
                results = local.map(partial(score_partition, scoring, spill), partitions)
            with tqdm(desc="Scoring", total=spill.partitions, unit=" parts", disable=None, leave=False) as progress:
                for rows, tally in results:
                    summary.tally.add(tally)
                    progress.update()
                    yield from rows
    except (OSError, sqlite3.OperationalError) as error:
        raise ExportError(f"cannot work in {gettempdir()} ({error}); set TMPDIR to a folder with room") from error
    if not summary.tally["funnel"]["patients"]:
        raise ExportError("; ".join(["found no Patient to score", *islice(summary.warnings(), 3)]))


def _group(pieces: list[Piece], spill: Spill, workers: Workers, summary: Summary) -> None:
    spill.prepare()
    tasks = list(_batches(pieces))
    total = sum(piece.size for piece in pieces)
    with tqdm(desc="Reading", total=total, unit="B", unit_scale=True, disable=None, leave=False) as progress:
        results = workers.map(partial(spill_pieces, spill), enumerate(tasks), ahead=len(tasks))
        for task, (kinds, reports) in zip(tasks, results, strict=True):
            summary.tally["resources"].update(kinds)
            for piece, report in zip(task, reports, strict=True):
                summary.count_piece(piece.path, report)
                progress.update(piece.size)


def _batches(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Small files go together, so that a folder of Bundles is not a task and a write for each."""
    batch: list[Piece] = []
    size = 0
    for piece in pieces:
        if batch and size + piece.text_bytes > TASK_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(piece)
        size += piece.text_bytes
    yield batch
