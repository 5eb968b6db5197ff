"""A validation study: predictions joined to outcomes, and everything that the report says of them."""

from dataclasses import dataclass

import numpy as np

from validation import calibration, cells, decisions, discrimination
from validation.estimates import ENOUGH_EVENTS, Estimate, Flags, Floats, proportion, rarer_class
from validation.outcomes import Outcomes, repeat_visits
from validation.performance import Performance, measure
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
class Reading:
    """The main figures under one way of reading the ranges."""

    visits: int
    events: int
    expected: float
    auc: float | None
    observed_over_expected: Estimate | None
    calibration_intercept: Estimate | None


@dataclass(frozen=True)
class Ranges:
    treatment: str
    exact: int
    narrow: int
    wide: int
    readings: dict[str, Reading]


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
    table, risks = judged.table, judged.high
    curve_thresholds = np.linspace(0, min(0.8, max(2 * events.mean(), 3 * (subject.threshold or 0))), 51)[1:]

    def performance(members: Flags) -> Performance:
        return measure(risks[members], events[members], threshold=subject.threshold, curve_thresholds=curve_thresholds)

    groups = subgroups(table)
    return Study(
        subject=subject,
        outcome=outcomes.column,
        scored_rows=len(scored.table),
        overall=performance(np.ones_like(events)),
        suggested_discharge=_suggested(table, events),
        bands=_bands(table, events),
        ranges=_ranges(judged, events),
        subgroups={by: {name: performance(members) for name, members in each.items()} for by, each in groups.items()},
        cautions=[*_doubts(judged, events), *scored.cautions, *outcomes.gaps(scored.table), *repeat_visits(table)],
    )


def _doubts(judged: Predictions, events: Flags) -> list[str]:
    doubts = []
    if rarer_class(events) < ENOUGH_EVENTS:
        kind = "events" if events.mean() <= 0.5 else "patients without the event"
        doubts.append(f"Too few {kind} to judge this model: {rarer_class(events)}, where {ENOUGH_EVENTS} are needed.")
    if assumed := best_case_rows(judged.table):
        doubts.append(f"Best case: {assumed:,} rows assume favorable answers that no clinician gave.")
    area = discrimination.auc_with_interval(judged.high, events)
    if (area.high if area else discrimination.auc(judged.high, events)) < 0.5:
        doubts.append("Higher risks had fewer events. Check that the outcome's 1, yes or true means an event.")
    return doubts


def _suggested(table: Table, events: Flags) -> decisions.RuleOut | None:
    # In somebody else's table, "discharge" could mean anything.
    if "discharge" not in table or "pathway" not in table:
        return None
    return decisions.rule_out(np.array([bool(said) for said in table.read("discharge", cells.yes_or_no)]), events)


def _bands(table: Table, events: Flags) -> dict[str, Band]:
    if "band" not in table or "pathway" not in table:
        return {}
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
    readings = {"high_end": _reading(judged.high, events), "low_end": _reading(judged.low, events)}
    if narrow.any() and not narrow.all():
        readings["without_wide"] = _reading(judged.high[narrow], events[narrow])
    treatment = (
        f"Unknown inputs left {(~exact).sum():,} of {len(events):,} risks as a range, {(~narrow).sum():,} of them "
        "wide. Each is judged by its high end, as the service judges it. That overstates the risk that the model would "
        "give with every input known."
    )
    return Ranges(treatment, int(exact.sum()), int((narrow & ~exact).sum()), int((~narrow).sum()), readings)


def _reading(risks: Floats, events: Flags) -> Reading:
    return Reading(
        visits=len(events),
        events=int(events.sum()),
        expected=float(risks.mean()),
        auc=discrimination.auc(risks, events) if rarer_class(events) else None,
        observed_over_expected=calibration.observed_over_expected(risks, events),
        calibration_intercept=calibration.intercept(risks, events),
    )
