"""How well risks rank the patients who had an event above those who did not. Both kinds must be present."""

import math
from dataclasses import dataclass

import numpy as np

from validation import logistic
from validation.estimates import Estimate, Flags, Floats, normal, rarer_class

MOST_CURVE_POINTS = 200


@dataclass(frozen=True)
class RocCurve:
    false_positive_rate: list[float]
    sensitivity: list[float]


def auc(risks: Floats, events: Flags) -> float:
    """The exact area under the ROC curve, with a tie counted as one half.

    >>> auc(np.array([0.1, 0.4, 0.4, 0.8]), np.array([False, False, True, True]))
    0.875
    """
    return float(_share_below(risks[events], risks[~events]).mean())


def auc_with_interval(risks: Floats, events: Flags) -> Estimate | None:
    """DeLong's variance, applied on the logit scale so that the interval stays between 0 and 1.

    None where the data give no variance: a single event, or a perfect ranking.
    """
    if rarer_class(events) < 2:
        return None
    cases, others = _share_below(risks[events], risks[~events]), _share_below(risks[~events], risks[events])
    area = float(cases.mean())
    if area in (0, 1):
        return None
    error = math.sqrt(cases.var(ddof=1) / len(cases) + others.var(ddof=1) / len(others))
    scaled = normal(math.log(area / (1 - area)), error / (area * (1 - area)))
    low, high = logistic.risk(np.array([scaled.low, scaled.high]))
    return Estimate(area, float(low), float(high))


def hanley_mcneil_error(area: float, cases: int, others: int) -> float:
    """The standard error of an AUC (Hanley and McNeil, Radiology 1982;143:29).

    >>> round(hanley_mcneil_error(0.9654, 274, 979), 4)
    0.0078
    """
    q1, q2 = area / (2 - area), 2 * area**2 / (1 + area)
    spread = area * (1 - area) + (cases - 1) * (q1 - area**2) + (others - 1) * (q2 - area**2)
    return math.sqrt(max(spread, 0) / (cases * others))


def grid_auc(risks: Floats, events: Flags) -> float:
    """The area as Kennedy and Harrison took it: trapezoids over 100 equally spaced thresholds."""
    false_positives, sensitivity = _rates(risks, events, np.arange(99, -1, -1) / 99)
    return float(np.trapezoid(sensitivity, false_positives))


def roc_curve(risks: Floats, events: Flags) -> RocCurve:
    thresholds = np.unique(risks)
    if len(thresholds) > MOST_CURVE_POINTS:
        levels = np.linspace(0, 1, MOST_CURVE_POINTS // 2)
        thresholds = np.union1d(*(np.quantile(risks[kind], levels, method="lower") for kind in (events, ~events)))
    false_positives, sensitivity = _rates(risks, events, thresholds[::-1])
    return RocCurve(false_positives.tolist(), sensitivity.tolist())


def _rates(risks: Floats, events: Flags, falling_thresholds: Floats) -> tuple[Floats, Floats]:
    def flagged(group: Floats) -> Floats:
        return np.append(0, 1 - np.searchsorted(np.sort(group), falling_thresholds) / len(group))

    return flagged(risks[~events]), flagged(risks[events])


def _share_below(values: Floats, reference: Floats) -> Floats:
    ordered = np.sort(reference)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / (2 * len(ordered))
