"""Finds the FHIR files under some paths, and cuts them into pieces that can be read side by side."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

PIECE_BYTES = 64 << 20
BLOCK_BYTES = 16 << 20
HEAD_BYTES = 64 << 10
GZIP_MAGIC = b"\x1f\x8b"
GZIP_RATIO = 20  # FHIR repeats itself; guessing high only makes partitions smaller
LINES_SUFFIXES = {".ndjson", ".jsonl"}
# In NDJSON a resource starts at the margin and the next follows with no comma between. In one JSON value, never.
ADJACENT_OBJECTS = re.compile(rb"\}\s*\n\s*\{")


class ExportError(Exception):
    """The export cannot be scored as it is."""


@dataclass(frozen=True)
class Piece:
    """A file, or the lines of one that begin in a span of its bytes."""

    path: Path
    gzipped: bool
    ndjson: bool
    start: int
    size: int

    @property
    def text_bytes(self) -> int:
        return self.size * (GZIP_RATIO if self.gzipped else 1)

    def blocks(self) -> Iterator[list[bytes]]:
        """NDJSON as runs of lines. Any other file is one long line."""
        with _opened(self.path, self.gzipped) as file:
            if self.start:
                file.seek(self.start - 1)
                file.readline()
            elif file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
                file.seek(0)
            if not self.ndjson:
                yield [file.read().replace(b"\n", b" ")]
                return
            while (wanted := BLOCK_BYTES if self.gzipped else self.start + self.size - file.tell()) > 0:
                block = file.read(min(wanted, BLOCK_BYTES))
                if not block:
                    return
                lines = block.split(b"\n")
                if last := lines.pop():
                    lines.append(last + file.readline().removesuffix(b"\n"))
                yield lines


@contextmanager
def _opened(path: Path, gzipped: bool) -> Iterator[io.BufferedIOBase]:
    try:
        with gzip.open(path) if gzipped else path.open("rb") as file:
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        # What is lost could belong to any patient, so no row could be trusted.
        raise ExportError(f"{path} is damaged or cut short: {error}") from error
    except OSError as error:
        raise ExportError(f"cannot read {path}: {error.strerror}") from error


def find_pieces(paths: Sequence[Path]) -> tuple[list[Piece], list[Path]]:
    """The pieces to read, and the files that are not FHIR. Content decides, since exports name files freely."""
    pieces: list[Piece] = []
    others: list[Path] = []
    for path in _files(paths):
        whole = _recognize(path)
        if whole is None:
            others.append(path)
        elif whole.gzipped or not whole.ndjson:
            pieces.append(whole)
        else:
            starts = range(0, whole.size, PIECE_BYTES)
            pieces += [replace(whole, start=start, size=min(PIECE_BYTES, whole.size - start)) for start in starts]
    return pieces, others


def _files(paths: Sequence[Path]) -> list[Path]:
    found: dict[Path, Path] = {}
    for path in paths:
        if not (path.is_dir() or path.is_file()):
            raise ExportError(f"{path} is neither a file nor a folder")
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if not (hidden or file.is_dir()):
                found.setdefault(file.resolve(), file)
    return list(found.values())


def _recognize(path: Path) -> Piece | None:
    with _opened(path, gzipped=False) as file:
        gzipped = file.read(len(GZIP_MAGIC)) == GZIP_MAGIC
    with _opened(path, gzipped) as file:
        head = file.read(HEAD_BYTES) + file.readline(BLOCK_BYTES) + file.read(HEAD_BYTES)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"resourceType" in head.replace(b"\0", b""):
        raise ExportError(f"{path} is UTF-16; FHIR is UTF-8, so save it as that")
    if b'"resourceType"' not in head:
        return None
    ndjson = bool(ADJACENT_OBJECTS.search(head) or LINES_SUFFIXES.intersection(path.suffixes))
    return Piece(path, gzipped, ndjson, start=0, size=path.stat().st_size)
