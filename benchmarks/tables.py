"""Results as the Markdown of docs/performance.md."""

import os
import platform
from collections.abc import Iterable, Sequence

import click
import psutil


def print_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is measured."""
    memory = psutil.virtual_memory().total / 2**30
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB"
    click.echo(f"{machine}, Python {platform.python_version()}\n")
    click.echo(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        click.echo(f"| {' | '.join(map(str, row))} |")


def duration(seconds: float) -> str:
    """Three figures.

    >>> duration(0.00281), duration(0.047), duration(1.05), duration(123.4)
    ('2.81 ms', '47 ms', '1.05 s', '123 s')
    """
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def megabytes(count: float) -> str:
    return f"{count / 1e6:.0f} MB"
