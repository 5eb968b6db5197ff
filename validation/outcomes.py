"""Gives each row of a table its observed outcome, from the same table or by id from another."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from validation import cells
from validation.errors import DataError
from validation.estimates import Flags
from validation.joins import ID_COLUMNS, id_columns, join_by_id, join_to_itself
from validation.tables import Table, read_table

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
    if source.file is None:
        observed, join = table, join_to_itself(table, source.id_column)
    else:
        expected = [*id_columns(table, source.id_column), source.column or USUAL_OUTCOME_COLUMN]
        observed = read_table(source.file, expected)
        join = join_by_id(table, observed, source.id_column)
    column = observed.heading(source.column or _outcome_column(table, observed))
    values = observed.read(column, cells.yes_or_no)
    known = {row: values[at] for row, at in enumerate(join.partners) if at is not None and values[at] is not None}
    events = np.array(list(known.values()), dtype=bool)
    require_both_classes(events, column)
    unmatched = [line for line, at in zip(table.lines, join.partners, strict=True) if at is None]
    matched = len(table) - len(unmatched)
    return Outcomes(column, list(known), events, unmatched, matched - len(known), join.unused)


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


def _outcome_column(table: Table, observed: Table) -> str:
    if USUAL_OUTCOME_COLUMN in observed:
        return USUAL_OUTCOME_COLUMN
    if observed is table:
        raise DataError(f"{table.name} has no column outcome; give --outcomes FILE, or name its column with --outcome")
    others = [heading for name, heading in observed.headings.items() if name not in ID_COLUMNS and name not in table]
    if len(others) != 1:
        listed = ", ".join((others or list(observed.headings.values()))[:12])
        raise DataError(f"name the outcome's column in {observed.name} with --outcome; it has {listed}")
    return others[0]
