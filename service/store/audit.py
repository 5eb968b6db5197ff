"""Writes the audit trail in the background, so that a slow or absent store delays no card."""

import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from service.store.database import Database, log, stored_format
from service.store.entries import Entry, insert_entries
from service.store.errors import StoreUnavailable, name_of
from service.store.spool import Spool

BATCH = 200
FILES_AT_A_TIME = 10
MAX_WAITING = 2000  # About 25 MB of entries.


class AuditTrail:
    """An entry leaves the queue only once it is in the store, on disk in the spool, or reported as lost."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._spool = Spool(database.backend.spool_folder)
        self._queue: deque[Entry] = deque()
        self._draining = threading.Lock()
        self.behind = False
        self.lost = 0

    def add(self, entry: Entry) -> None:
        if len(self._queue) < MAX_WAITING:
            self._queue.append(entry)
        else:
            self.report_lost(1, "the queue is full")

    def drain(self) -> bool:
        """Empty the queue of what it holds now. False if any of it did not reach the store."""
        with self._draining:
            stored = True
            remaining = len(self._queue)
            while remaining:
                batch = list(islice(self._queue.copy(), min(remaining, BATCH)))
                stored = stored and self._write(batch)
                if not stored:
                    self._put_aside(batch)
                for _ in batch:
                    self._queue.popleft()
                remaining -= len(batch)
            return stored

    def catch_up(self) -> bool:
        """Move a few spooled files, from any worker or an earlier run, into the store. True if there is more to do."""
        files = self._spool.files()
        self.behind = bool(files)
        for file in files[:FILES_AT_A_TIME]:
            with suppress(FileNotFoundError):  # Another worker got there first.
                try:
                    entries = self._spool.read(file)
                except msgspec.DecodeError:
                    file.rename(file.with_suffix(".damaged"))
                    self.report_lost(1, f"the spool file {file.stem} is damaged")
                    continue
                if not self._write(entries):
                    self._spool.put_last(file)  # In case it is this file that the store will not take.
                    return False
                file.unlink()
        self.behind = len(files) > FILES_AT_A_TIME
        return self.behind

    def report_lost(self, count: int, cause: str) -> None:
        self.lost += count
        log.error("audit entries were lost: %d (%s)", count, cause)
        for _ in range(count):
            self._database.on_fault("audit_lost")

    def _write(self, entries: Sequence[Entry]) -> bool:
        try:
            if self._database.fault:
                # A call that hangs keeps hold of its entries, so ask first with one that carries none.
                self._database.run(stored_format)
            self._database.run(lambda connection: insert_entries(connection, self._database.backend, entries))
        except StoreUnavailable:
            return False
        return True

    def _put_aside(self, entries: Sequence[Entry]) -> None:
        try:
            self._spool.add(entries)
        except OSError as error:
            self.report_lost(len(entries), f"neither the store nor the spool took them: {name_of(error)}")
            return
        self.behind = True
        log.warning("audit entries were put aside until the store is back: %d", len(entries))
        for _ in entries:
            self._database.on_fault("audit_delayed")
