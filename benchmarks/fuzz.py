"""`make fuzz`: damaged samples through the request parser, the chart reader, the pathways and the cards."""

import json
import logging
import signal
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NoReturn

import click
from tqdm import tqdm

from benchmarks.damage import places
from benchmarks.tables import duration, print_table
from benchmarks.trials import Trial, Trials, Verdict

BATCH = 2_000
HANG_SECONDS = 5
HANG = Verdict("fault", f"no answer in {HANG_SECONDS} s")


class _Hang(BaseException):
    """Not an Exception, so that no handler in the service can swallow it."""


@dataclass
class Findings:
    outcomes: Counter[str] = field(default_factory=Counter)
    faults: dict[str, Trial] = field(default_factory=dict)
    slowest: float = 0


def _silence_log() -> None:
    logging.getLogger("service").addHandler(logging.NullHandler())


def _run_batch(seed: int, numbers: range) -> Findings:
    findings = Findings()
    with TemporaryDirectory() as folder:
        trials = Trials(Path(folder))
        for number in numbers:
            trial, started = trials.make(seed, number), time.thread_time()
            verdict = _judge(trials, trial)
            findings.slowest = max(findings.slowest, time.thread_time() - started)
            findings.outcomes[verdict.outcome] += 1
            if verdict.fault:
                findings.faults.setdefault(verdict.fault, trial)
        if not trials.store.flush() or not trials.store.health().ok:
            findings.faults[f"the store did not take every entry of trials {numbers}"] = Trial("store", b"")
        trials.store.close()
    return findings


def _judge(trials: Trials, trial: Trial) -> Verdict:
    def give_up(*_: object) -> NoReturn:
        raise _Hang

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(HANG_SECONDS)
    try:
        return trials.judge(trial)
    except _Hang:
        return HANG
    finally:
        signal.alarm(0)


def shrink(trials: Trials, trial: Trial, fault: str) -> bytes:
    """Takes out, from the outside in, every part of the JSON that the fault does not need."""
    try:
        document = json.loads(trial.data)
    except (ValueError, RecursionError):
        return trial.data
    needed = 0
    while needed < len(found := list(places(document))):
        holder, key = found[needed]
        before = holder.copy()
        del holder[key]
        if _judge(trials, Trial(trial.door, json.dumps(document).encode())).fault != fault:
            holder.clear()
            holder.update(before) if isinstance(holder, dict) else holder.extend(before)
            needed += 1
    smaller = Trial(trial.door, json.dumps(document).encode())
    return smaller.data if _judge(trials, smaller).fault == fault else trial.data


def _report(fault: str, trial: Trial) -> None:
    folder = Path(mkdtemp(prefix="cardiac-cds-fuzz-"))
    trials = Trials(folder)
    data = trial.data if fault == HANG.fault else shrink(trials, trial, fault)
    trials.store.close()
    (folder / "input").write_bytes(data)
    tqdm.write(f"FAULT at {trial.door}: {fault}\n  {folder / 'input'}\n  {data[:1500]!r}")


@click.command()
@click.option("--trials", type=click.IntRange(min=1), default=300_000, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--workers", type=click.IntRange(min=1), help="[default: one a core]")
def main(trials: int, seed: int, workers: int | None) -> None:
    """Each distinct fault is shown once, with the smallest input found for it."""
    _silence_log()
    total = Findings()
    batches = [range(start, min(start + BATCH, trials)) for start in range(0, trials, BATCH)]
    with ProcessPoolExecutor(workers, initializer=_silence_log) as pool:
        for findings in tqdm(pool.map(partial(_run_batch, seed), batches), total=len(batches), disable=None):
            for fault in findings.faults.keys() - total.faults.keys():
                _report(fault, findings.faults[fault])
            total.outcomes += findings.outcomes
            total.faults |= findings.faults
            total.slowest = max(total.slowest, findings.slowest)
    counts = [f"{count:,}" for count in (trials, *(total.outcomes[each] for each in ("answered", "refused", "fault")))]
    heads = ("Inputs", "Answered", "Refused with a reason", "Crashes, hangs and bad cards", "Slowest")
    print_table(heads, [(*counts, duration(total.slowest))])
    raise SystemExit(bool(total.faults))


if __name__ == "__main__":
    main()
