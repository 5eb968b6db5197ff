"""Whether predicted risks match observed rates. A figure that the data cannot give is None."""

import math
from dataclasses import dataclass

import numpy as np

from validation import logistic
from validation.estimates import ENOUGH_EVENTS, Z_95, Estimate, Flags, Floats, normal, proportion, rarer_class

FEWEST_EVENTS_TO_SMOOTH = 20
FEWEST_RISKS_TO_SMOOTH = 10
CURVE_POINTS = 50


@dataclass(frozen=True)
class RiskGroup:
    visits: int
    events: int
    predicted: float
    observed: Estimate | None


@dataclass(frozen=True)
class SmoothCurve:
    predicted: list[float]
    observed: list[float]
    low: list[float]
    high: list[float]
    mean_error: float
    """The patients' mean distance between prediction and curve: the integrated calibration index."""


def intercept(risks: Floats, events: Flags) -> Estimate | None:
    """Calibration in the large, with the slope held at 1. Above 0, the model reads too low."""
    try:
        return logistic.fit_intercept(logistic.log_odds(risks), events).estimate(0)
    except logistic.NoFitError:
        return None


def slope(risks: Floats, events: Flags) -> Estimate | None:
    """Under 1, the predictions are too extreme at both ends."""
    try:
        return logistic.fit(logistic.log_odds(risks), events).estimate(1)
    except logistic.NoFitError:
        return None


def observed_over_expected(risks: Floats, events: Flags) -> Estimate | None:
    """The observed rate's interval, over the expected rate.

    >>> observed_over_expected(np.full(4, 0.25), np.array([True, True, False, False])).value
    2.0
    """
    observed, expected = proportion(int(events.sum()), len(events)), float(risks.mean())
    if observed is None or not expected:
        return None
    return Estimate(observed.value / expected, observed.low / expected, observed.high / expected)


def brier(risks: Floats, events: Flags) -> Estimate:
    errors = (risks - events) ** 2
    estimate = normal(errors.mean(), errors.std() / math.sqrt(len(errors)))
    return Estimate(estimate.value, max(estimate.low, 0.0), min(estimate.high, 1.0))


def scaled_brier(risks: Floats, events: Flags) -> float | None:
    """The gain on giving everyone the observed rate: 0 is none, 1 is perfect."""
    return 1 - brier(risks, events).value / float(events.var()) if rarer_class(events) else None


def deciles(risks: Floats, events: Flags) -> list[RiskGroup]:
    """Tenths by predicted risk. Equal risks stay together, so a points score may have fewer groups."""
    distinct = np.unique(risks)
    edges = distinct if len(distinct) <= 10 else np.quantile(risks, np.arange(1, 10) / 10)
    places = np.searchsorted(edges, risks)
    groups = []
    for place in np.unique(places):
        members = places == place
        visits, count = int(members.sum()), int(events[members].sum())
        groups.append(RiskGroup(visits, count, float(risks[members].mean()), proportion(count, visits)))
    return groups


def smooth_curve(risks: Floats, events: Flags) -> SmoothCurve | None:
    """Logistic regression on a restricted cubic spline of the predicted log-odds, with a pointwise band."""
    if rarer_class(events) < FEWEST_EVENTS_TO_SMOOTH or len(np.unique(risks)) < FEWEST_RISKS_TO_SMOOTH:
        return None
    predicted = logistic.log_odds(risks)
    levels = (0.05, 0.35, 0.65, 0.95) if rarer_class(events) >= ENOUGH_EVENTS else (0.1, 0.5, 0.9)
    knots = np.unique(np.quantile(predicted, levels))
    basis = _spline(predicted, knots)
    try:
        curve = logistic.fit(basis, events)
    except logistic.NoFitError:
        return None
    grid = np.linspace(np.quantile(predicted, 0.01), np.quantile(predicted, 0.99), CURVE_POINTS)
    design = logistic.with_intercept(_spline(grid, knots))
    centre = design @ curve.coefficients
    reach = Z_95 * np.sqrt(((design @ curve.covariance) * design).sum(axis=1))
    return SmoothCurve(
        predicted=logistic.risk(grid).tolist(),
        observed=logistic.risk(centre).tolist(),
        low=logistic.risk(centre - reach).tolist(),
        high=logistic.risk(centre + reach).tolist(),
        mean_error=float(np.abs(logistic.risk(curve.log_odds(basis)) - risks).mean()),
    )


def _spline(x: Floats, knots: Floats) -> Floats:
    def cube(knot: float) -> Floats:
        return np.asarray((np.maximum(x - knot, 0) ** 3 - np.maximum(x - knots[-1], 0) ** 3) / (knots[-1] - knot))

    return np.column_stack([x, *(cube(knot) - cube(knots[-2]) for knot in knots[:-2])])
