"""Every measure of one group's risks against its outcomes."""

from dataclasses import dataclass

from validation import calibration, decisions, discrimination
from validation.estimates import ENOUGH_EVENTS, Estimate, Flags, Floats, proportion, rarer_class

FEWEST_EVENTS_TO_MODEL = 10


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """Discrimination and calibration. A figure that the data cannot give is None."""

    visits: int
    events: int
    enough_events: bool
    observed: Estimate | None = None
    expected: float | None = None
    observed_over_expected: Estimate | None = None
    brier: Estimate | None = None
    scaled_brier: float | None = None
    auc: float | None = None
    auc_interval: tuple[float, float] | None = None
    calibration_intercept: Estimate | None = None
    calibration_slope: Estimate | None = None
    deciles: tuple[calibration.RiskGroup, ...] = ()
    smoothed: calibration.SmoothCurve | None = None
    roc: discrimination.RocCurve | None = None


@dataclass(frozen=True, kw_only=True)
class Performance:
    visits: int
    events: int
    accuracy: Accuracy
    """Of the visits whose risk is not a wide range."""
    under_threshold: decisions.RuleOut | None
    decision_curve: decisions.DecisionCurve


def accuracy(risks: Floats, events: Flags) -> Accuracy:
    if not len(events):
        return Accuracy(visits=0, events=0, enough_events=False)
    rarer = rarer_class(events)
    # The intervals of fitted figures are large-sample ones, and mislead on a handful of events.
    can_model = rarer >= FEWEST_EVENTS_TO_MODEL
    area = discrimination.auc_with_interval(risks, events) if can_model else None
    return Accuracy(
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
        deciles=tuple(calibration.deciles(risks, events)),
        smoothed=calibration.smooth_curve(risks, events),
        roc=discrimination.roc_curve(risks, events) if rarer else None,
    )
