"""Natural cubic splines as terms."""

import math
from bisect import bisect_right
from collections.abc import Mapping

from riskmodels.inputs import Input
from riskmodels.terms import Term

Cubic = tuple[float, float, float, float, float]
"""(origin, a, b, c, d), for a + b·u + c·u² + d·u³ at u = x − origin."""


def spline(item: Input, knots: Mapping[float, float]) -> Term:
    """The natural cubic spline through `knots`, which goes on as a straight line beyond the outer ones."""
    xs = sorted(knots)
    pieces = _pieces(xs, [knots[x] for x in xs])

    def score(x: float) -> float:
        origin, a, b, c, d = pieces[bisect_right(xs, x)]
        u = x - origin
        return a + u * (b + u * (c + u * d))

    turns = [x for piece, end in zip(pieces[1:], xs[1:], strict=False) for x in _turns(piece) if piece[0] <= x <= end]
    rule = "natural cubic spline through " + ", ".join(f"({x:g}, {knots[x]:g})" for x in xs)
    return Term(item.label, (item,), score, rule, {item: turns})


def _pieces(xs: list[float], ys: list[float]) -> list[Cubic]:
    """The left tail, a cubic for each interval, and the right tail."""
    last = len(xs) - 1
    widths = [xs[i + 1] - xs[i] for i in range(last)]
    chords = [(ys[i + 1] - ys[i]) / widths[i] for i in range(last)]
    # The Thomas algorithm solves for c, half the second derivative, which is zero at both ends.
    upper, c = [0.0] * len(xs), [0.0] * len(xs)
    for i in range(1, last):
        pivot = 2 * (widths[i - 1] + widths[i]) - widths[i - 1] * upper[i - 1]
        upper[i] = widths[i] / pivot
        c[i] = (3 * (chords[i] - chords[i - 1]) - widths[i - 1] * c[i - 1]) / pivot
    for i in range(last - 1, 0, -1):
        c[i] -= upper[i] * c[i + 1]
    inner = [
        (xs[i], ys[i], chords[i] - widths[i] * (2 * c[i] + c[i + 1]) / 3, c[i], (c[i + 1] - c[i]) / (3 * widths[i]))
        for i in range(last)
    ]
    end_slope = chords[-1] + widths[-1] * c[last - 1] / 3
    return [(xs[0], ys[0], inner[0][2], 0, 0), *inner, (xs[last], ys[last], end_slope, 0, 0)]


def _turns(piece: Cubic) -> list[float]:
    """Where a cubic's slope is zero."""
    origin, _, b, c, d = piece
    if d == 0:
        return [origin - b / (2 * c)] if c else []
    discriminant = c * c - 3 * b * d
    return [origin + (-c + sign * math.sqrt(discriminant)) / (3 * d) for sign in (-1, 1) if discriminant >= 0]
