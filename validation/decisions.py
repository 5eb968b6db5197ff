"""What would follow from acting on the risks."""

from dataclasses import dataclass

import numpy as np

from validation.estimates import Estimate, Flags, Floats, proportion


@dataclass(frozen=True)
class RuleOut:
    """The patients who were called low risk, and the events that this missed."""

    visits: int
    missed_events: int
    event_rate: Estimate | None
    share_of_visits: Estimate | None
    sensitivity: Estimate | None
    specificity: Estimate | None


@dataclass(frozen=True)
class DecisionCurve:
    """Net benefit, in true positives per patient. Treating nobody as high risk has none."""

    thresholds: list[float]
    model: list[float]
    treat_all: list[float]


def rule_out(called_low: Flags, events: Flags) -> RuleOut:
    """
    >>> rule_out(np.array([True, True, False]), np.array([True, False, True])).sensitivity.value
    0.5
    """
    low, missed, cases = int(called_low.sum()), int((called_low & events).sum()), int(events.sum())
    return RuleOut(
        visits=low,
        missed_events=missed,
        event_rate=proportion(missed, low),
        share_of_visits=proportion(low, len(events)),
        sensitivity=proportion(cases - missed, cases),
        specificity=proportion(low - missed, len(events) - cases),
    )


def decision_curve(risks: Floats, events: Flags, thresholds: Floats) -> DecisionCurve:
    def net_benefit(treated: Flags, threshold: float) -> float:
        return float((treated & events).mean() - (treated & ~events).mean() * threshold / (1 - threshold))

    everyone = np.ones_like(events)
    return DecisionCurve(
        thresholds.tolist(),
        [net_benefit(risks >= threshold, threshold) for threshold in thresholds],
        [net_benefit(everyone, threshold) for threshold in thresholds],
    )
