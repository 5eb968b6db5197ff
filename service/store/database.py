"""Runs transactions under a deadline, and remembers whether the store is answering."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack
from typing import TypeVar

from sqlalchemy import Connection, inspect, select

from service.store.backends import backend_for
from service.store.errors import Fault, StoreError, StoreRefused, StoreUnavailable, name_of
from service.store.tables import FORMAT, FORMAT_TABLE, metadata, store_format

T = TypeVar("T")
log = logging.getLogger("service.store")

CARD_WAIT_SECONDS = 0.5
WAIT_SECONDS = 3.0
MAX_RUNNING = 64


def stored_format(connection: Connection) -> int:
    """The number of the store's format, 0 for an empty database. A format that we do not know is refused."""
    if not inspect(connection).has_table(FORMAT_TABLE):
        return 0
    found = int(connection.scalar(select(store_format)) or 0)
    if found > FORMAT:
        raise StoreRefused(
            f"the store has format {found}, written by a newer release; this release reads up to format {FORMAT}. "
            "Upgrade cardiac-cds, or restore a backup from before the upgrade"
        )
    return found


def _create_tables(connection: Connection) -> None:
    metadata.create_all(connection, checkfirst=False)  # Another program's table of the same name is an error.
    store_format.create(connection, checkfirst=True)
    connection.execute(store_format.insert().values(version_num=str(FORMAT)))


class Database:
    def __init__(self, url: str, on_fault: Callable[[Fault], object]) -> None:
        self.backend = backend_for(url)
        self.on_fault = on_fault
        self.fault: str | None = None
        self._last_write = 0.0
        self._migrated = False
        self._migration = threading.Lock()
        self._trial = threading.Lock()
        self._running = threading.BoundedSemaphore(MAX_RUNNING)

    def migrate(self) -> None:
        with self._migration:
            if self._migrated:
                return
            with self.backend.migrating() as connection:
                found = stored_format(connection)
                if not found:
                    if self.backend.spool_folder.exists():  # Calls have been recorded from here before.
                        log.warning("there was no store at %s, so an empty one is made", self.backend.place)
                    _create_tables(connection)
                elif found < FORMAT:
                    from service.store.migrations import upgrade  # Alembic would cost every worker 9 MB.

                    upgrade(connection)
            self._migrated = True

    def run(self, work: Callable[[Connection], T], *, write: bool = True) -> T:
        """Do `work` in one transaction. While the store is down, one caller at a time waits to see if it is back."""
        with ExitStack() as stack:
            if fault := self.fault:
                if not self._trial.acquire(blocking=False):
                    self.on_fault("unavailable")
                    raise StoreUnavailable(fault)
                stack.callback(self._trial.release)
            return self.attempt(work, WAIT_SECONDS, write=write)

    def run_for_card(self, work: Callable[[Connection], T], *, write: bool = True) -> T:
        """Like `run`, for work that a card waits on: it gives up soon, and never tries a store that is down."""
        if fault := self.fault:
            raise StoreUnavailable(fault)
        return self.attempt(work, CARD_WAIT_SECONDS, write=write)

    def attempt(self, work: Callable[[Connection], T], seconds: float | None, *, write: bool = True) -> T:
        """Do `work` whatever happened before. With no deadline it runs on the caller's thread."""
        failure: type[StoreError] = StoreUnavailable
        try:
            return self._transact(work, write) if seconds is None else self._wait(self._start(work, write), seconds)
        except Exception as error:
            fault = str(error) if isinstance(error, StoreError) else f"the store is unavailable ({name_of(error)})"
            if isinstance(error, StoreRefused):
                self._migrated = False
                failure = StoreRefused if seconds is None else StoreUnavailable
            error.__traceback__ = None  # It is in a cycle, and would keep the caller's chart or entries in memory.
        if self.fault != fault:
            log.error("%s", fault)
        self.fault = fault
        self.on_fault("unavailable")
        raise failure(fault)  # Outside the handler, so that the driver's exception is not chained to it.

    def _transact(self, work: Callable[[Connection], T], write: bool) -> T:
        if not self._migrated:
            self.migrate()
        with self.backend.writing() if write else self.backend.engine.connect() as connection:
            result = work(connection)
        if write:  # Even one that its caller gave up on shows that the store works.
            self._last_write = time.monotonic()
            if self.fault:
                self.fault = None
                log.info("the store is available again")
        return result

    def _wait(self, future: Future[T], seconds: float) -> T:
        """Give up after `seconds` in which no write has ended. A store that is merely busy is not down."""
        began = time.monotonic()
        while not future.done():
            left = min(max(began, self._last_write) + seconds, began + WAIT_SECONDS) - time.monotonic()
            if left <= 0:
                raise TimeoutError
            wait([future], left)
        return future.result()

    def _start(self, work: Callable[[Connection], T], write: bool) -> Future[T]:
        # No driver timeout covers a frozen server or disk. A thread pool would do, but it is joined at exit.
        if not self._running.acquire(blocking=False):
            raise TimeoutError
        future: Future[T] = Future()

        def finish() -> None:
            try:
                future.set_result(self._transact(work, write))
            except Exception as error:
                future.set_exception(error)
            finally:
                self._running.release()

        threading.Thread(target=finish, name="store-call", daemon=True).start()
        return future
