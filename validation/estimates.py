"""A figure with its 95% confidence interval."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

Z_95 = 1.959963984540054
ENOUGH_EVENTS = 100
"""The usual least number of events, and of non-events, on which to judge a model's calibration."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def normal(value: float, standard_error: float) -> Estimate:
    return Estimate(float(value), float(value - Z_95 * standard_error), float(value + Z_95 * standard_error))


def proportion(count: int, total: int) -> Estimate | None:
    """With Wilson's interval, which stays honest at 0 of n, where a rule-out is judged.

    >>> round(proportion(0, 30).high, 3)
    0.114
    """
    if not total:
        return None
    centre = (count + Z_95**2 / 2) / (total + Z_95**2)
    reach = Z_95 * math.sqrt(count * (total - count) / total + Z_95**2 / 4) / (total + Z_95**2)
    return Estimate(count / total, centre - reach if count else 0.0, centre + reach if count < total else 1.0)


def rarer_class(events: Flags) -> int:
    """The count that limits what the data can show: events or non-events, whichever are fewer."""
    return int(min(events.sum(), (~events).sum()))
