"""Finds the FHIR files under some paths, and cuts them into pieces that can be read side by side."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

PIECE_BYTES = 64 << 20
BLOCK_BYTES = 256 << 10  # small enough to be sorted while it is still in the processor's cache
LONGEST_FIRST_LINE = 16 << 20
HEAD_BYTES = 64 << 10
GZIP_MAGIC = b"\x1f\x8b"
GZIP_RATIO = 20  # FHIR repeats itself; guessing high only makes partitions smaller
ARCHIVE = re.compile(rb"PK\x03\x04|BZh\d|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]", re.DOTALL)
LINES_SUFFIXES = {".ndjson", ".jsonl"}
# In NDJSON a resource starts at the margin and the next follows with no comma between. In one JSON value, never.
ADJACENT_OBJECTS = re.compile(rb"\}[ \t\r]*\n\s*\{")


class ExportError(Exception):
    """The export cannot be scored as it is."""


class Passage(msgspec.Struct, array_like=True, gc=False):
    """Adjacent lines of a plain file, to be read again where they lie."""

    path: bytes
    modified: int
    start: int
    size: int

    def read(self) -> bytes:
        path = Path(os.fsdecode(self.path))
        with _opened(path, gzipped=False) as file:
            file.seek(self.start)
            lines = file.read(self.size)
            if len(lines) < self.size or path.stat().st_mtime_ns != self.modified:
                raise ExportError(f"{path} changed while it was being read")
        return lines


@dataclass(frozen=True)
class Piece:
    """A file, or the lines of one that begin in a span of its bytes."""

    path: Path
    gzipped: bool
    ndjson: bool
    start: int
    size: int
    modified: int

    @property
    def text_bytes(self) -> int:
        return self.size * (GZIP_RATIO if self.gzipped else 1)

    @property
    def is_plain(self) -> bool:
        """Whether its lines lie in the file just as `blocks` gives them."""
        return self.ndjson and not self.gzipped

    def passage(self, start: int, end: int) -> Passage:
        return Passage(os.fsencode(self.path), self.modified, start, end - start)

    def blocks(self) -> Iterator[tuple[int, list[bytes]]]:
        """NDJSON as runs of lines, each with the byte at which it starts. Any other file is one long line."""
        with _opened(self.path, self.gzipped) as file:
            if self.start:
                file.seek(self.start - 1)
                file.readline()
            elif file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
                file.seek(0)
            if not self.ndjson:
                yield 0, [file.read().replace(b"\n", b" ")]
                return
            while (wanted := BLOCK_BYTES if self.gzipped else self.start + self.size - file.tell()) > 0:
                start, block = file.tell(), file.read(min(wanted, BLOCK_BYTES))
                if not block:
                    return
                lines = [line.removesuffix(b"\n") for line in io.BytesIO(block)]  # twice as fast as split
                if not block.endswith(b"\n"):
                    lines[-1] += file.readline().removesuffix(b"\n")
                yield start, lines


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


def read_head(path: Path) -> tuple[bytes, bool]:
    """The start of the file's text, and whether the file is gzipped."""
    with _opened(path, gzipped=False) as file:
        gzipped = file.read(len(GZIP_MAGIC)) == GZIP_MAGIC
    with _opened(path, gzipped) as file:
        head = file.read(HEAD_BYTES) + file.readline(LONGEST_FIRST_LINE) + file.read(HEAD_BYTES)
    return head.removeprefix(codecs.BOM_UTF8), gzipped


def find_pieces(paths: Sequence[Path]) -> tuple[list[Piece], dict[Path, str]]:
    """The pieces to read, and why each other file is skipped. Content decides, since exports name files freely."""
    pieces: list[Piece] = []
    others: dict[Path, str] = {}
    seen: set[Path] = set()
    for path in (file for given in paths for file in _files(given, seen)):
        whole = _recognize(path)
        if isinstance(whole, str):
            others[path] = whole
        elif not whole.is_plain or not whole.size:
            pieces.append(whole)
        else:
            starts = range(0, whole.size, PIECE_BYTES)
            pieces += [replace(whole, start=start, size=min(PIECE_BYTES, whole.size - start)) for start in starts]
    return pieces, others


def _files(path: Path, seen: set[Path]) -> Iterator[Path]:
    """Each file once. `rglob` would pass in silence over a folder that is linked, or that cannot be listed."""
    try:
        real = path.resolve(strict=True)
        children = sorted(path.iterdir()) if path.is_dir() else None
    except (OSError, RuntimeError) as error:
        raise ExportError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    if real in seen:
        return
    seen.add(real)
    if children is None and not path.is_file():
        raise ExportError(f"{path} is neither a file nor a folder")
    if children is None:
        yield path
    for child in children or ():
        if not child.name.startswith("."):
            yield from _files(child, seen)


def _recognize(path: Path) -> Piece | str:
    """The whole file as one piece, or why it is not read."""
    head, gzipped = read_head(path)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"resourceType" in head.replace(b"\0", b""):
        raise ExportError(f"{path} is UTF-16; FHIR is UTF-8, so save it as that")
    if ARCHIVE.match(head):
        return "it is an archive or is compressed other than by gzip; unpack it if it holds charts"
    named_ndjson = not LINES_SUFFIXES.isdisjoint(map(str.lower, path.suffixes))
    if b'"resourceType"' not in head and not named_ndjson:
        return "it holds no FHIR resource"
    ndjson = named_ndjson or bool(ADJACENT_OBJECTS.search(head))
    status = path.stat()
    return Piece(path, gzipped, ndjson, start=0, size=status.st_size, modified=status.st_mtime_ns)
