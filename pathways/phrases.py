"""Lists and amounts in words, for findings and cards alike."""

from collections.abc import Sequence

from mappers.facts import Reading
from mappers.units import MEASURES

LONGEST_EXCERPT = 200


def some_of(names: Sequence[str], most: int = 20, *, last: str = " and ", between: str = ", ") -> str:
    """
    >>> some_of(["a", "b"]), some_of(["a", "b", "c"], 2), some_of(["a", "b"], last=" or ")
    ('a and b', 'a, b and 1 more', 'a or b')
    """
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most else list(names)
    return last.join(filter(None, (between.join(shown[:-1]), shown[-1])))


def figure(number: float) -> str:
    """Three digits, or more where that would round onto a limit.

    >>> figure(39.111), figure(2.004), figure(6636.2)
    ('39.1', '2.004', '6636')
    """
    if abs(number) >= 1000:
        return f"{number:.0f}"
    short = f"{number:.3g}"
    return f"{number:.5g}" if float(short) % 0.5 == 0 and abs(float(short) - number) < 0.1 else short


def amount_of(reading: Reading) -> str:
    """Such as "6.4 mmol/L"; as charted, if we cannot read it."""
    measure, amount = MEASURES.get(reading.measure), reading.amount
    if measure is None or amount is None:
        return reading.quoted[:40]
    least, most = measure.living
    if amount.low == amount.high:
        number = figure(amount.low)
    elif amount.low == least:
        number = f"<{figure(amount.high)}"
    else:
        number = f">{figure(amount.low)}" if amount.high == most else f"{figure(amount.low)}–{figure(amount.high)}"
    return f"{number}{'' if measure.unit[:1] in '%/' else ' '}{measure.unit}".strip()


def stated(reading: Reading) -> str:
    name = MEASURES[reading.measure].label if reading.measure else reading.label or "a result"
    return f"{name} {amount_of(reading)}".strip()


def excerpt(sentences: Sequence[str]) -> str:
    """A report's own words, on one line and no longer than a card can bear."""
    *others, last = [sentence[: 2 * LONGEST_EXCERPT] for sentence in sentences[:20]] or [""]
    text = " ".join(". ".join([*(sentence.rstrip(". ") for sentence in others), last]).split())
    return text if len(text) <= LONGEST_EXCERPT else f"{text[: LONGEST_EXCERPT - 1].rstrip()}…"
