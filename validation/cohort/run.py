"""An export in, a table of rows out."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from tqdm import tqdm

from validation.cohort.export import open_export
from validation.cohort.rows import Row
from validation.cohort.scoring import Scoring, score_partition, score_patients
from validation.cohort.summary import Summary
from validation.cohort.table import write_table
from validation.cohort.workers import cluster_workers, usable_cores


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
    with ExitStack() as stack:
        cluster = stack.enter_context(cluster_workers(scheduler)) if scheduler else None
        export = stack.enter_context(
            open_export(paths, cores=cores, remote_workers=cluster.count if cluster else 0, until=scoring.until)
        )
        spill, until, summary.contents = export.spill, export.contents.until, export.contents
        partitions = range(spill.partitions)
        if cluster:  # its workers see none of our files
            parts = ([patient.whole() for patient in spill.read(partition)] for partition in partitions)
            results = cluster.map(partial(score_patients, scoring, until), parts)
        else:
            results = export.workers.map(partial(score_partition, scoring, until, spill), partitions)
        with tqdm(desc="Scoring", total=spill.partitions, unit=" parts", disable=None, leave=False) as progress:
            for rows, tally in results:
                summary.tally.add(tally)
                progress.update()
                yield from rows
