"""What one cell of a table means: nothing, yes or no, or a number in either decimal convention."""

import math
import re
import unicodedata
from collections.abc import Iterable

BLANKS = {"", "-", "–", "—", ".", "?", "na", "n/a", "#n/a", "nan", "null", "unknown"}
YES_OR_NO = dict.fromkeys(("yes", "y", "true", "t"), True) | dict.fromkeys(("no", "n", "false", "f"), False)

_NUMBER_BY_DECIMAL_MARK = {
    ".": re.compile(r"[+-]?(?=\.?\d)(\d*|[1-9]\d{0,2}([, ]\d{3})+)(\.\d*)?(e[+-]?\d+)?"),
    ",": re.compile(r"[+-]?(?=,?\d)(\d*|[1-9]\d{0,2}([. ]\d{3})+)(,\d*)?(e[+-]?\d+)?"),
}


def plain(text: str) -> str:
    """Without letter case, typography, or the apostrophe that keeps a spreadsheet from reading a formula."""
    return unicodedata.normalize("NFKC", text).replace("−", "-").casefold().strip().removeprefix("'")


def is_blank(text: str) -> bool:
    return plain(text) in BLANKS


def yes_or_no(text: str) -> bool:
    """
    >>> [yes_or_no(text) for text in ("1", "No", "TRUE", "0.0")]
    [True, False, True, False]
    """
    word = plain(text).removesuffix(".")
    if word in YES_OR_NO:
        return YES_OR_NO[word]
    values = set(_readings(word).values())
    if values in ({0.0}, {1.0}):
        return values == {1.0}
    raise ValueError(f"{quoted(text)} is not 1 or 0, yes or no, true or false")


def number(text: str, mark: str | None) -> float:
    """The table's decimal `mark` settles only a cell that can be read both ways.

    >>> number("0,25", None), number("1,234", "."), number("1,234", ",")
    (0.25, 1234.0, 1.234)
    """
    readings = _readings(text)
    if not readings:
        raise ValueError(f"{quoted(text)} is not a number")
    if mark in readings:
        return readings[mark]
    if len(set(readings.values())) > 1:
        low, high = sorted(readings.values())
        advice = "save the table comma-separated, with decimal points and no thousands separators"
        raise ValueError(f"{quoted(text)} could be {low:g} or {high:g}; {advice}")
    return next(iter(readings.values()))


def is_number(text: str) -> bool:
    return bool(_readings(text))


def decimal_mark(texts: Iterable[str], usual: str | None) -> str | None:
    """The decimal mark that a table's cells prove, else the `usual` one if no number has a comma.

    >>> decimal_mark(["1,234", "0,5"], "."), decimal_mark(["1,234"], "."), decimal_mark(["1.234"], ".")
    (',', None, '.')
    """
    texts = [text.removesuffix("%") for text in texts if "," in text or "." in text]
    with_comma = [readings for text in texts if "," in text and (readings := _readings(text))]
    if usual and not with_comma:
        return usual
    proven = {mark for readings in map(_readings, texts) if len(readings) == 1 for mark in readings}
    return proven.pop() if len(proven) == 1 else None


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")


def _readings(text: str) -> dict[str, float]:
    text = plain(text)
    readings = {
        mark: float(re.sub(rf"[^\de+\-{mark}]", "", text).replace(",", "."))
        for mark, pattern in _NUMBER_BY_DECIMAL_MARK.items()
        if pattern.fullmatch(text)
    }
    return {mark: value for mark, value in readings.items() if math.isfinite(value)}
