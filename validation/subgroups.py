"""The groups of patients in which a model is judged again."""

from collections.abc import Sequence

import numpy as np

from validation import cells
from validation.estimates import Flags
from validation.predictions import SEXES
from validation.tables import Table

AGE_GROUPS = {"under 50": 0, "50–64": 50, "65–74": 65, "75 and over": 75}
OLDEST_AGE = 130
UNKNOWN = "not recorded"


def subgroups(table: Table) -> dict[str, dict[str, Flags]]:
    """The members of each group, by sex and by age, where the table has such a column."""
    found = {}
    if column := next((name for name in ("sex", "gender") if name in table), None):
        found["sex"] = _members(table.read(column, _sex), ("female", "male", "other"))
    if column := next((name for name in ("age_years", "age") if name in table), None):
        found["age"] = _members(table.read(column, lambda text: _age_group(table, text)), list(AGE_GROUPS))
    return found


def _members(labels: Sequence[str | None], order: Sequence[str]) -> dict[str, Flags]:
    named = np.array([label or UNKNOWN for label in labels])
    return {label: members for label in (*order, UNKNOWN) if (members := named == label).any()}


def _sex(text: str) -> str:
    word = cells.plain(text).removesuffix(".")
    if cells.is_number(word):
        raise ValueError(f"{cells.quoted(text)} could be either sex; write female or male")
    word = SEXES.get(word, word)
    return word if word in ("female", "male") else UNKNOWN if "|" in word else "other"


def _age_group(table: Table, text: str) -> str:
    # De-identified tables top-code age, as in ">89" or "90+".
    age = table.number(cells.plain(text).removeprefix(">").removesuffix("+").removesuffix("years").strip())
    if not 0 <= age <= OLDEST_AGE:
        raise ValueError(f"{cells.quoted(text)} is not an age in years")
    return [label for label, youngest in AGE_GROUPS.items() if age >= youngest][-1]
