"""Every measure of one set of risks against one set of outcomes."""

from dataclasses import dataclass

from validation import calibration, decisions, discrimination
from validation.estimates import ENOUGH_EVENTS, Estimate, Flags, Floats, proportion, rarer_class

FEWEST_EVENTS_TO_MODEL = 10


@dataclass(frozen=True, kw_only=True)
class Performance:
    visits: int
    events: int
    enough_events: bool
    observed: Estimate | None
    expected: float
    observed_over_expected: Estimate | None
    brier: Estimate
    scaled_brier: float | None
    auc: float | None
    auc_interval: tuple[float, float] | None
    calibration_intercept: Estimate | None
    calibration_slope: Estimate | None
    under_threshold: decisions.RuleOut | None
    deciles: list[calibration.RiskGroup]
    smoothed: calibration.SmoothCurve | None
    roc: discrimination.RocCurve | None
    decision_curve: decisions.DecisionCurve


def measure(risks: Floats, events: Flags, *, threshold: float | None, curve_thresholds: Floats) -> Performance:
    rarer = rarer_class(events)
    # The intervals of fitted figures are large-sample ones, and mislead on a handful of events.
    can_model = rarer >= FEWEST_EVENTS_TO_MODEL
    area = discrimination.auc_with_interval(risks, events) if can_model else None
    return Performance(
        visits=len(events),
        events=int(events.sum()),
        enough_events=rarer >= ENOUGH_EVENTS,
        observed=proportion(int(events.sum()), len(events)),
        expected=float(risks.mean()),
        observed_over_expected=calibration.observed_over_expected(risks, events),
        brier=calibration.brier(risks, events),
        scaled_brier=calibration.scaled_brier(risks, events),
        auc=discrimination.auc(risks, events) if rarer else None,
        auc_interval=(area.low, area.high) if area else None,
        calibration_intercept=calibration.intercept(risks, events) if can_model else None,
        calibration_slope=calibration.slope(risks, events) if can_model else None,
        under_threshold=None if threshold is None else decisions.rule_out(risks < threshold, events),
        deciles=calibration.deciles(risks, events),
        smoothed=calibration.smooth_curve(risks, events),
        roc=discrimination.roc_curve(risks, events) if rarer else None,
        decision_curve=decisions.decision_curve(risks, events, curve_thresholds),
    )
