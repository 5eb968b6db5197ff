"""Where the work runs: in this process, on this machine's cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Thread, active_count
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 10


class WorkerError(Exception):
    pass


@dataclass(frozen=True)
class Workers:
    count: int
    submit: Callable[..., Future[Any]] | None = None

    def map(self, work: Callable[[Item], Answer], items: Iterable[Item], *, ahead: int = 2) -> Iterator[Answer]:
        """Answers in order. Each worker has `ahead` items at most, so that answers cannot pile up in memory."""
        if self.submit is None:
            yield from map(work, items)
            return
        under_way: deque[Future[Answer]] = deque()
        for item in items:
            under_way.append(self.submit(work, item))
            if len(under_way) > ahead * self.count:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    if count == 1:
        yield Workers(1)
        return
    others = set(multiprocessing.active_children())
    # A forked worker need not import everything again. Forking is safe only on Linux, and only with no other thread.
    method = "fork" if sys.platform == "linux" and active_count() == 1 else "spawn"
    with ProcessPoolExecutor(count, multiprocessing.get_context(method), _follow_parent) as pool:
        try:
            pool.submit(os.getpid)  # The first task starts them, so it must come before a progress bar's thread.
            yield Workers(count, pool.submit)
        except BrokenExecutor as error:
            raise WorkerError("a worker was killed; if memory ran out, use fewer --workers") from error
        except BaseException:
            # Otherwise the pool would first finish its tasks, and one gzipped file can take minutes.
            for process in set(multiprocessing.active_children()) - others:
                process.terminate()
            raise


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and exits if that is killed, rather than wait for ever with its charts."""

    def exit_after_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    for each in signal.valid_signals():
        if callable(signal.getsignal(each)):  # a forked worker has its parent's handlers
            signal.signal(each, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=exit_after_parent, daemon=True).start()


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """Dask's own configuration supplies the certificates for a tls:// address."""
    try:
        from distributed import Client, KilledWorker, Security
        from distributed.comm.addressing import resolve_address
    except ImportError as error:
        raise WorkerError('--scheduler needs Dask: pip install ".[cluster]" in a clone') from error
    try:
        # A Client that fails for either of these causes hangs on exit, so they are checked first.
        encrypted = resolve_address(address).startswith("tls://")
        if encrypted and not Security().get_connection_args("client")["ssl_context"]:  # type: ignore[no-untyped-call]
            raise ValueError("Dask's configuration names no certificates under distributed.comm.tls")
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise WorkerError(f"cannot reach a Dask scheduler at {address}: {error}") from error

    def submit(work: Callable[[Item], Answer], item: Item) -> Any:
        # Charts are too large to travel inside a task, so they go ahead of it.
        [sent] = client.scatter([_Parcel(item)], hash=False)
        return client.submit(_open_and_run, work, sent, pure=False)

    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise WorkerError(f"the Dask cluster at {address} has no workers")
        try:
            yield Workers(threads, submit)
        except (KilledWorker, ModuleNotFoundError) as error:
            raise WorkerError(f"a Dask worker failed; each needs this release of cardiac-cds ({error})") from error


@dataclass(frozen=True)
class _Parcel:
    """Keeps Dask from taking a list apart."""

    contents: Any


def _open_and_run(work: Callable[[Any], Answer], parcel: _Parcel) -> Answer:
    return work(parcel.contents)
