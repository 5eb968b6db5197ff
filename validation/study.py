"""A validation study: predictions joined to outcomes, and everything that the report says of them."""

from dataclasses import dataclass

import numpy as np

from validation import cells, decisions
from validation.estimates import ENOUGH_EVENTS, Estimate, Flags, proportion
from validation.outcomes import Outcomes, repeat_visits
from validation.performance import Accuracy, Performance, accuracy
from validation.plurals import counted
from validation.predictions import Predictions, best_case_rows
from validation.subgroups import subgroups
from validation.tables import Table

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Subject:
    """What is being judged."""

    title: str
    model: str | None = None
    predicts: str | None = None
    provenance_note: str | None = None
    version: str | None = None
    threshold: float | None = None
    threshold_role: str = "threshold"


@dataclass(frozen=True)
class Ranges:
    treatment: str
    exact: int
    narrow: int
    wide: int
    all_visits: dict[str, Accuracy]
    """With every range read at its low end, and at its high end. Empty if there is no range."""


@dataclass(frozen=True)
class Band:
    visits: int
    events: int
    observed: Estimate | None


@dataclass(frozen=True, kw_only=True)
class Study:
    format: int = FORMAT
    subject: Subject
    outcome: str
    scored_rows: int
    overall: Performance
    suggested_discharge: decisions.RuleOut | None
    bands: dict[str, Band]
    ranges: Ranges
    subgroups: dict[str, dict[str, Performance]]
    cautions: list[str]


def conduct(subject: Subject, scored: Predictions, outcomes: Outcomes) -> Study:
    judged, events = scored.take(outcomes.rows), outcomes.events
    table, high, middle, narrow = judged.table, judged.high, (judged.low + judged.high) / 2, judged.narrow
    curve_thresholds = np.linspace(0, min(0.8, max(2 * events.mean(), 3 * (subject.threshold or 0))), 51)[1:]

    def performance(members: Flags) -> Performance:
        # Decisions are judged as the service makes them. But a wide range's end is no estimate of the risk:
        # it would make a sound model seem to read far too high.
        low = (
            None
            if subject.threshold is None
            else decisions.rule_out(high[members] < subject.threshold, events[members])
        )
        return Performance(
            visits=int(members.sum()),
            events=int(events[members].sum()),
            accuracy=accuracy(middle[members & narrow], events[members & narrow]),
            under_threshold=low,
            decision_curve=decisions.decision_curve(high[members], events[members], curve_thresholds),
        )

    overall, groups = performance(np.ones_like(events)), subgroups(table)
    # In somebody else's table these columns could mean anything, and rows scored again had other cards.
    has_cards = "pathway" in table and judged.replaced_high is None
    return Study(
        subject=subject,
        outcome=outcomes.column,
        scored_rows=len(scored.table),
        overall=overall,
        suggested_discharge=_suggested(table, events) if has_cards and "discharge" in table else None,
        bands=_bands(table, events) if has_cards and "band" in table else {},
        ranges=_ranges(judged, events),
        subgroups={by: {name: performance(members) for name, members in each.items()} for by, each in groups.items()},
        cautions=[*_doubts(table, overall), *scored.cautions, *outcomes.gaps(scored.table), *repeat_visits(table)],
    )


def _doubts(table: Table, overall: Performance) -> list[str]:
    doubts = []
    measured = overall.accuracy
    if not measured.visits:
        doubts.append("Too many inputs are unknown to judge this model: every risk is a wide range.")
    elif not measured.enough_events:
        among = "visits" if measured.visits == overall.visits else "visits whose risk is not a wide range"
        doubts.append(
            f"Too few events to judge this model: {measured.events:,} in {measured.visits:,} {among}. "
            f"It takes {ENOUGH_EVENTS} with the event and as many without."
        )
    if assumed := best_case_rows(table):
        doubts.append(f"Best case: {counted(assumed, 'row')} scored with favorable answers that no clinician gave.")
    if measured.auc_interval and measured.auc_interval[1] < 0.5:
        doubts.append("Higher risks had fewer events. Check that the outcome's 1, yes or true means an event.")
    return doubts


def _suggested(table: Table, events: Flags) -> decisions.RuleOut:
    return decisions.rule_out(np.array([bool(said) for said in table.read("discharge", cells.yes_or_no)]), events)


def _bands(table: Table, events: Flags) -> dict[str, Band]:
    labels = np.array([label or "none" for label in table.read("band", cells.plain)])
    order = ("low", "indeterminate", "raised", "concern")
    counts = {label: events[labels == label] for label in dict.fromkeys((*order, *sorted(set(labels.tolist()))))}
    return {
        label: Band(len(each), int(each.sum()), proportion(int(each.sum()), len(each)))
        for label, each in counts.items()
        if len(each)
    }


def _ranges(judged: Predictions, events: Flags) -> Ranges:
    exact, narrow = judged.low == judged.high, judged.narrow
    if exact.all():
        return Ranges("Every risk was a single figure, so no range had to be read.", len(events), 0, 0, {})
    wide = counted((~narrow).sum(), "visit")
    sentences = [
        f"Unknown inputs left {(~exact).sum():,} of {len(events):,} risks as a range.",
        "Missed events and net benefit count every visit by its high end, as the service does.",
        f"Discrimination and calibration take the middle, and leave out the wide ranges: {wide}.",
    ]
    ends = {"low_end": accuracy(judged.low, events), "high_end": accuracy(judged.high, events)}
    return Ranges(" ".join(sentences), int(exact.sum()), int((narrow & ~exact).sum()), int((~narrow).sum()), ends)
