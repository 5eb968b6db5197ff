"""Charted quantities → amounts in each measure's own unit. A unit is converted or refused, never guessed."""

import re
import unicodedata
from functools import lru_cache
from math import inf

import msgspec

from mappers.facts import Amount
from mappers.terminology import read_toml

# Longest first where one holds another.
SPELLINGS = (
    ("micro", "u"), ("μ", "u"), ("mcg", "ug"), ("mcmol", "umol"), ("mcl", "ul"),
    ("milli", "m"), ("nano", "n"), ("pico", "p"), ("kilo", "k"),
    ("deci", "d"), ("centi", "c"), ("percent", "%"), ("per", "/"), ("grams", "g"), ("gram", "g"), ("gm", "g"),
    ("liters", "l"), ("litres", "l"), ("liter", "l"), ("litre", "l"), ("moles", "mol"), ("mole", "mol"),
    ("equivalents", "eq"), ("meters", "m"), ("meter", "m"), ("minutes", "min"), ("minute", "min"),
    ("seconds", "second"), ("degrees", "deg"), ("degree", "deg"), ("°", "deg"), ("feu", ""), ("ddu", ""),
)  # fmt: skip
NOISE = re.compile(r"\{[^{}]*\}|[\s\[\]()]")


class Measure(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    label: str
    unit: str
    living: tuple[float, float]
    factors: dict[str, float | tuple[float, float]]
    laboratory: bool = False
    names: tuple[str, ...] = ()
    highest_limit: float = inf

    def convert(self, value: float, unit: str) -> float | None:
        factor = self.factors.get(unit) or self.factors.get(spelling(unit))
        if factor == 1:
            return value
        if factor is None:
            return None
        scale, offset = factor if isinstance(factor, tuple) else (factor, 0.0)
        # Rounded, so that 100.4 °F is 38 °C and not a hair under it.
        return round(value * scale + offset, 9)

    def amount(self, value: float, unit: str, comparator: str = "") -> Amount | None:
        """None if the unit or comparator is foreign, or no living person has that value.

        >>> MEASURES["hemoglobin"].amount(146, "G/L")
        Amount(low=14.6, high=14.6, high_open=False)
        """
        converted = self.convert(value, unit)
        least, most = self.living
        if converted is None or not least <= converted <= most:
            return None
        if not comparator:
            return Amount(converted, converted)
        if comparator in (">", ">="):
            return Amount(converted, most)
        if comparator in ("<", "<=") and converted > least:
            return Amount(least, converted, high_open=comparator == "<")
        return None


MEASURES = msgspec.convert(read_toml("units.toml"), dict[str, Measure])
KNOWN_UNITS = frozenset(unit for measure in MEASURES.values() for unit in measure.factors)


def spelling(unit: str) -> str:
    """One spelling for each unit.

    >>> spelling("{Beats}/min"), spelling("nanogram per milliliter"), spelling("µmol/L")
    ('/min', 'ng/ml', 'umol/l')
    """
    return _spelling(unit[:60])


@lru_cache(maxsize=512)
def _spelling(unit: str) -> str:
    unit = NOISE.sub("", unicodedata.normalize("NFKC", unit).lower())
    for long, short in SPELLINGS:
        unit = unit.replace(long, short)
    return unit
