"""Gives each row of a table its observed outcome, from the same table or by id from another."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from validation import cells
from validation.errors import DataError
from validation.estimates import Flags
from validation.tables import Table, column_key, read_table

ID_COLUMNS = ("encounter_id", "patient_id", "id")
USUAL_OUTCOME_COLUMN = "outcome"


@dataclass(frozen=True, kw_only=True)
class OutcomeSource:
    file: Path | None = None
    """None where the table holds its own outcomes."""
    column: str | None = None
    id_column: str | None = None


@dataclass(frozen=True)
class Outcomes:
    column: str
    rows: list[int]
    """The rows of the table that have an outcome."""
    events: Flags
    unmatched_lines: list[int]
    blank: int
    unused: int
    """Outcomes that belong to no row of the table."""

    @property
    def many_missing(self) -> bool:
        return len(self.unmatched_lines) + self.blank > len(self.rows) / 9

    def gaps(self, table: Table) -> list[str]:
        """A sentence on each kind of row that was left out."""
        found = []
        if lines := self.unmatched_lines:
            found.append(
                f"Left out: {len(lines):,} of {len(table):,} rows whose id is not among the outcomes "
                f"(first: {table.name}, line {lines[0]})."
            )
        if self.blank:
            found.append(f"Left out: {self.blank:,} of {len(table):,} rows whose outcome is blank.")
        if self.many_missing:
            found.append("Over a tenth of the outcomes are missing. If those patients differ, every figure is biased.")
        if self.unused:
            found.append(f"Not used: {self.unused:,} of the outcomes, whose id is not in {table.name}.")
        return found


def find_outcomes(table: Table, source: OutcomeSource) -> Outcomes:
    unused = 0
    id_columns = [source.id_column] if source.id_column else ID_COLUMNS
    if source.file is None:
        observed = table
        # A patient may well come twice; a visit may not.
        if key := source.id_column or next((name for name in ("encounter_id", "id") if name in table), None):
            _rows_by_id(table, key)
        partners: list[int | None] = list(range(len(table)))
    else:
        observed = read_table(source.file, [*id_columns, source.column or USUAL_OUTCOME_COLUMN])
        key = next((name for name in id_columns if name in table and name in observed), None)
        if key is None:
            raise DataError(
                f"{table.name} and {observed.name} do not share a column {' or '.join(id_columns)}; "
                "name the column that joins them with --id"
            )
        partners = _partners(table, observed, key)
        # The outcomes of another pathway's visits are no sign of a bad join.
        unused = len(set(observed.read(key, _bare_id)) - set((table.whole or table).read(key, _bare_id)))
    column = observed.heading(source.column or _outcome_column(observed, key))
    values = observed.read(column, cells.yes_or_no)
    known = {row: values[at] for row, at in enumerate(partners) if at is not None and values[at] is not None}
    events = np.array(list(known.values()), dtype=bool)
    require_both_classes(events, column)
    unmatched = [line for line, at in zip(table.lines, partners, strict=True) if at is None]
    matched = len(table) - len(unmatched)
    return Outcomes(column, list(known), events, unmatched, matched - len(known), unused)


def require_both_classes(events: Flags, column: str) -> None:
    if not len(events):
        raise DataError(f"no usable row has a value for {column}")
    if events.all() or not events.any():
        raise DataError(
            f"{column} has a single class: {'all' if events.all() else 'none'} of the {len(events):,} usable rows "
            "had the event. List the patients with it and those without"
        )


def count_patients(table: Table) -> int:
    ids = [name for name in table.text("patient_id") if name] if "patient_id" in table else []
    return len(table) - len(ids) + len(set(ids))


def repeat_visits(table: Table) -> list[str]:
    if repeats := len(table) - count_patients(table):
        return [f"Repeat visits: {repeats:,}. The intervals treat them as independent, so are somewhat too narrow."]
    return []


def _outcome_column(observed: Table, key: str | None) -> str:
    if USUAL_OUTCOME_COLUMN in observed:
        return USUAL_OUTCOME_COLUMN
    ids = {*ID_COLUMNS, column_key(key or "")}
    others = [heading for name, heading in observed.headings.items() if name not in ids]
    if len(others) != 1:
        raise DataError(f"name the outcome's column in {observed.name} with --outcome; it has {', '.join(others[:12])}")
    return others[0]


def _partners(table: Table, observed: Table, key: str) -> list[int | None]:
    ours, theirs = _rows_by_id(table, key), _rows_by_id(observed, key)
    by_row = {row: theirs[name] for name, row in ours.items() if name in theirs}
    if not by_row:
        raise DataError(
            f"no {key} in {table.name} matches one in {observed.name}: they begin with "
            f"{cells.quoted(table.text(key)[0])} and {cells.quoted(observed.text(key)[0])}"
        )
    if key != "patient_id" and "patient_id" in table and "patient_id" in observed:
        patients, claimed = table.read("patient_id", _bare_id), observed.read("patient_id", _bare_id)
        for row, at in by_row.items():
            if patients[row] and claimed[at] and patients[row] != claimed[at]:
                raise DataError(
                    f"{table.name}, line {table.lines[row]} and {observed.name}, line {observed.lines[at]} "
                    f"have the same {key} but different patients"
                )
    return [by_row.get(row) for row in range(len(table))]


def _rows_by_id(table: Table, key: str) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, name in enumerate(table.read(key, _bare_id)):
        if name is not None and rows.setdefault(name, row) != row:
            raise DataError(
                f"{table.name} has a duplicate {key}, {cells.quoted(name)}, on lines {table.lines[rows[name]]} and "
                f"{table.lines[row]}; keep one row for each, or join on another column with --id"
            )
    return rows


def _bare_id(text: str) -> str:
    """Without a reference's type, and without what a spreadsheet does to a number: 007, 7 and 7.0 are one id."""
    bare = re.sub(r"^'?((Encounter|Patient)/)?", "", text)
    digits = re.fullmatch(r"0*(\d+)(\.0)?", bare)
    return digits[1] if digits else bare
