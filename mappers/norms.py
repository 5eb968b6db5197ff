"""Whether a result is normal by its own flag and reference range, whatever the test."""

import re
from math import inf

from mappers import resources as fhir
from mappers.facts import Norm
from mappers.meanings import codes_in
from mappers.units import spelling
from mappers.values import COMPARATORS, NUMBER, WORDED_VALUE, normal_ranges, unit_of

# Any other flag is abnormal, known to us or not. "<" is a result under the assay's floor.
NORMAL_FLAGS = frozenset(
    {"n", "normal", "neg", "negative", "nd", "not detected", "nr", "non-reactive", "wnl", "<", "none", "na", "n/a"}
)
LOW_FLAGS = frozenset({"l", "ll", "lu", "l<", "low", "below low normal"})
HIGH_FLAGS = frozenset({"h", "hh", "hu", "h>", "high", "above high normal"})
NO_ENDS = (-inf, inf)
UNIT = re.compile(r"(?![+-]|/\d)\S*(?: FEU| DDU)?\s*")
FROM_A_LOWER_END = re.compile(r"^\s*\d{1,3}\s*-\s*(?=\d)")  # of "5-10 /HPF", the 10 counts
WORDED_ENDS = re.compile(
    rf"\s*(?:(?:<=?|≤)\s*{NUMBER}|(?:>=?|≥)\s*{NUMBER}|{NUMBER}\s*(?:-|–|to)\s*{NUMBER})", re.ASCII
)


def read_norm(part: fhir.Component, sex: str) -> Norm:
    number, comparator, unit = _number(part)
    norm = Norm() if number is None else judge(number, comparator, ends_of(part, sex, unit))
    if norm.limit is not None or not (flags := codes_in(part.interpretation)):
        return norm
    if flags - NORMAL_FLAGS:
        return Norm("low" if flags & LOW_FLAGS else "high" if flags & HIGH_FLAGS else "flagged", number)
    return Norm("normal", number)


def judge(number: float, comparator: str, ends: tuple[float, float]) -> Norm:
    """By its range alone. "<10" is not over a limit of 5, and ">60" is not under one of 90."""
    low, high = ends
    if "<" not in comparator and (number > high or (number == high and comparator == ">")):
        return Norm("high", number, high)
    if ">" not in comparator and number < low:
        return Norm("low", number, low)
    return Norm("unknown" if ends == NO_ENDS else "normal", number)


def _number(part: fhir.Component) -> tuple[float | None, str, str]:
    """With its comparator and unit, as charted."""
    quantity = part.value_quantity
    if quantity and isinstance(quantity.value, float):
        return quantity.value, quantity.comparator, unit_of(quantity)
    if part.value_integer is not None and abs(part.value_integer) < 10**9:
        return part.value_integer, "", ""
    text = f"{quantity.comparator}{quantity.value}" if quantity and quantity.value else part.value_string
    match = WORDED_VALUE.fullmatch(FROM_A_LOWER_END.sub("", text[:200]))
    # "2+", "78/50" and "22 beats of VT" are words. Only a bound, such as "<0.01", may have a comment after it.
    if match is None or not (match[1] or UNIT.fullmatch(match[3])):
        return None, "", ""
    return float(match[2]), COMPARATORS.get((match[1] or "").lower(), ""), unit_of(quantity) if quantity else ""


def ends_of(part: fhir.Component, sex: str, unit: str) -> tuple[float, float]:
    """The narrowest that the ranges allow. A drug's level may have only a therapeutic one."""
    low, high = NO_ENDS
    for span in normal_ranges(part, sex) or part.reference_range[:1]:
        if span.low or span.high:
            low, high = max(low, _end(span.low, unit, low)), min(high, _end(span.high, unit, high))
        elif match := WORDED_ENDS.match(span.text[:80]):
            low, high = max(low, float(match[2] or match[3] or low)), min(high, float(match[1] or match[4] or high))
    return low, high


def _end(end: fhir.Quantity | None, unit: str, otherwise: float) -> float:
    if end is None or not isinstance(end.value, float):
        return otherwise
    own = unit_of(end)
    return end.value if own == unit or not (own and unit) or spelling(own) == spelling(unit) else otherwise
