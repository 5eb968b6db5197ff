"""Audit entries that the store could not take, put aside in private files until it can."""

import os
import tempfile
import time
import uuid
from collections.abc import Sequence
from pathlib import Path

import msgspec

from service.store.entries import Entry
from service.store.tables import FORMAT

SUFFIX = f".format-{FORMAT}.json"


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, entries: Sequence[Entry]) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folder) as drafts:
            draft = Path(drafts, "entries")
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(msgspec.json.encode(entries))
                file.flush()
                os.fsync(file.fileno())
            self.put_last(draft)

    def put_last(self, file: Path) -> None:
        file.rename(self._folder / f"{time.time_ns()}-{uuid.uuid4().hex}{SUFFIX}")

    def files(self) -> list[Path]:
        return sorted(self._folder.glob(f"*{SUFFIX}"))

    @staticmethod
    def read(file: Path) -> list[Entry]:
        return msgspec.json.decode(file.read_bytes(), type=list[Entry])
