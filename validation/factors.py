"""Turns a table's columns into the numeric factors of a logistic model."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from validation import cells
from validation.errors import DataError
from validation.estimates import Floats
from validation.tables import Table, column_key

MOST_CATEGORIES = 10
MOST_FACTORS = 200
IDENTIFIER = re.compile(r"(.+_)?(id|mrn|csn)|row|index|unnamed_\d+")

# Kennedy and Harrison's bands. Ages 41-60 and durations of 5-12 hours are the references.
BANDS: dict[str, dict[str, Callable[[Floats], object]]] = {
    "age_years": {"<=40": lambda age: age <= 40, ">60": lambda age: age > 60},
    "hours_since_onset": {
        "<=4": lambda hours: hours <= 4,
        ">12,<=48": lambda hours: (hours > 12) & (hours <= 48),
        ">48": lambda hours: hours > 48,
    },
}


@dataclass(frozen=True)
class Factors:
    names: list[str]
    values: Floats
    """A row per row of the table. A blank cell is NaN, never 0."""
    ignored: dict[str, str]
    """Why each other column is no factor."""


def read_factors(table: Table, columns: Sequence[str], *, banded: bool = False) -> Factors:
    factors: dict[str, Floats] = {}
    ignored: dict[str, str] = {}
    for name in dict.fromkeys(map(table.heading, columns)):
        counts = Counter(word for word in table.read(name, _word) if word is not None)
        numeric = sum(count for word, count in counts.items() if _is_amount(word))
        answers = sum(count for word, count in counts.items() if _is_answer(word))
        if IDENTIFIER.fullmatch(column_key(name)):
            ignored[name] = "an identifier"
        elif not counts:
            ignored[name] = "empty"
        # F and M are sexes, though F alone would be "false".
        elif answers > max(numeric, counts.total() / 2) and "m" not in counts:
            factors[name] = np.array(table.read(name, cells.yes_or_no), dtype=float)
        elif numeric >= counts.total() / 2:
            values = np.array(table.read(name, lambda text: _number_or_answer(table, text)), dtype=float)
            factors |= _bands(name, values) if banded and column_key(name) in BANDS else {name: values}
        elif 1 < len(counts) <= MOST_CATEGORIES:
            factors |= _indicators(name, table.read(name, _word), counts)
        else:
            ignored[name] = "text" if len(counts) > 1 else "the same in every row"
        if len(factors) > MOST_FACTORS:
            raise DataError(f"{table.name} has over {MOST_FACTORS} factors; choose among them with --columns")
    if not factors:
        raise DataError(f"{table.name} has no column of numbers, yes/no answers or categories to predict from")
    return Factors(list(factors), np.column_stack(list(factors.values())), ignored)


def _word(text: str) -> str:
    return cells.plain(text).removesuffix(".")


def _is_amount(word: str) -> bool:
    """With a unit it still counts, so that the column is refused rather than passed over as text."""
    return cells.is_number(re.sub(r"\s*[a-zμ%°/]+$", "", word))


def _is_answer(word: str) -> bool:
    with suppress(ValueError):
        cells.yes_or_no(word)
        return True
    return False


def _number_or_answer(table: Table, text: str) -> float:
    answer = cells.YES_OR_NO.get(_word(text))
    return table.number(text.removesuffix("%")) if answer is None else float(answer)


def _bands(name: str, values: Floats) -> dict[str, Floats]:
    return {
        f"{name}{band}": np.where(np.isnan(values), np.nan, np.asarray(holds(values)))
        for band, holds in BANDS[column_key(name)].items()
    }


def _indicators(name: str, words: list[str | None], counts: Counter[str]) -> dict[str, Floats]:
    """The commonest category is the reference."""
    reference = max(sorted(counts), key=counts.__getitem__)
    return {
        f"{name}={category}": np.array([None if word is None else word == category for word in words], dtype=float)
        for category in sorted(counts.keys() - {reference})
    }
