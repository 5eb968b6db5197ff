"""Times contenders against each other: in turns, shuffled, so that a change in the machine's pace hits them all."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile

import click
import psutil

ROOT = Path(__file__).parent.parent
HEALTHCHAIN = "healthchain==0.16.*"


@dataclass(frozen=True)
class Timing:
    clock: float
    processor: float = 0
    memory: float = 0  # bytes, at the peak


def race(runners: Mapping[str, Callable[[], Timing]], rounds: int) -> dict[str, Timing]:
    """Each one's median times, and its highest memory."""
    random = Random(0)
    timings: dict[str, list[Timing]] = {name: [] for name in runners}
    for _ in range(rounds):
        for name in random.sample(list(runners), len(runners)):
            timings[name].append(runners[name]())
    return {
        name: Timing(median(t.clock for t in runs), median(t.processor for t in runs), max(t.memory for t in runs))
        for name, runs in timings.items()
    }


def race_on_requests(names: Sequence[str], bodies: Sequence[bytes], rounds: int) -> dict[str, Timing]:
    """`names` are those of benchmarks.contenders."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        for number, body in enumerate(bodies):
            Path(folder, f"{number}.request").write_bytes(body)
        return race({name: stack.enter_context(_contender(name, folder)) for name in names}, rounds)


def time_command(*command: str | Path) -> Timing:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return Timing(time.perf_counter() - started)


def watch_command(*command: str | Path) -> Timing:
    """For long runs. The memory is that of the command and its children together, looked at ten times a second."""
    started, peak = time.perf_counter(), 0
    with TemporaryFile() as output, psutil.Popen(command, stdout=output, stderr=output) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.1)
        if process.returncode:
            output.seek(0)
            raise click.ClickException(f"{command[0]} failed: {output.read().decode()[-2000:]}")
    return Timing(time.perf_counter() - started, memory=peak)


@contextmanager
def _contender(name: str, folder: str) -> Iterator[Callable[[], Timing]]:
    python = _healthchain_python() if name == "healthchain" else sys.executable
    log = Path(folder, f"{name}.log")
    command = [str(python), "-m", "benchmarks.contenders", name, folder]
    pipe = subprocess.PIPE
    with log.open("w") as errors, subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, stderr=errors) as child:

        def next_line() -> bytes:
            if not (child.stdout and (line := child.stdout.readline())):
                raise click.ClickException(f"the contender {name} stopped: {log.read_text()[-3000:]}")
            return line

        def burst() -> Timing:
            assert child.stdin
            child.stdin.write(b"\n")
            child.stdin.flush()
            return Timing(*map(float, next_line().split()))

        next_line()
        yield burst


def _healthchain_python() -> Path:
    """Its pins clash with ours, so it gets an environment of its own, in the user's cache."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "cardiac-cds", "healthchain")
    python, installed = home / "bin" / "python", home / HEALTHCHAIN.removesuffix(".*")
    if not installed.exists():
        click.echo(f"Installing {HEALTHCHAIN} into {home}", err=True)
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", HEALTHCHAIN], check=True, stdout=sys.stderr)
        installed.touch()
    return python
