"""Shows where the time of a request goes: `python -m benchmarks.hotspots 300`."""

import cProfile
import gc
import io
import pstats
import timeit
from contextlib import redirect_stderr
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.contenders import service
from benchmarks.speed import PATIENTS, request_bodies
from benchmarks.tables import duration


@click.command()
@click.argument("size", type=click.Choice(list(PATIENTS)))
@click.option("--sort", type=click.Choice(["tottime", "cumtime"]), default="tottime", show_default=True)
@click.option("--lines", default=40, show_default=True)
def main(size: int, sort: str, lines: int) -> None:
    """Profile the calling thread over requests of SIZE resources."""
    bodies, calls = request_bodies(size), max(30_000 // size, 4)
    with TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        contender = service(Path(folder))
        contender.call(bodies[-1])
        gc.freeze()
        turns = islice(cycle(bodies), calls)
        fastest = min(timeit.repeat(lambda: contender.call(next(turns)), setup=gc.enable, number=1, repeat=calls))
        with cProfile.Profile() as profile:
            for body in islice(cycle(bodies), calls):
                contender.call(body)
        contender.finish()
    click.echo(f"{calls} requests. Without the profiler, the fastest took {duration(fastest)}.")
    pstats.Stats(profile).strip_dirs().sort_stats(sort).print_stats(lines)


if __name__ == "__main__":
    main()
