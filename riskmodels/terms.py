"""The terms of a sum, each over a few inputs, and how far each can range when those are not exactly known.

Only the combinations within one term are tried, so a model's cost grows with its number of terms and not
exponentially with its unknown inputs.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import Any

from riskmodels.conditions import Condition
from riskmodels.inputs import Input, Span, Value, as_span

_INEXACT = (type(None), Span, frozenset)


@dataclass(frozen=True, slots=True)
class Reach:
    """What a term can come to, and how far each of its open inputs can move it alone."""

    low: float
    high: float
    amounts: frozenset[float]
    swings: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Term:
    label: str
    inputs: tuple[Input, ...]
    score: Callable[..., float | Span]
    """Takes an exact value of each input, in order. It returns a span where the sources disagree."""
    rule: str
    """The same in words, for the manual."""
    breaks: Mapping[Input, Sequence[float]] = field(default_factory=dict)
    """Where the score jumps or turns along a numeric input. Between them it must only rise or only fall."""

    def at(self, values: Mapping[str, Value]) -> float | Reach:
        if len(self.inputs) == 1:
            value = values.get(self.inputs[0].name)
            if isinstance(value, _INEXACT):
                return _reach(self, value)
            amount = self.score(value)
            return _reach(self, value) if isinstance(amount, Span) else amount
        return _reach(self, *(values.get(item.name) for item in self.inputs))


@lru_cache(maxsize=4096)
def _reach(term: Term, *values: Value | None) -> Reach:
    axes = [
        _candidates(item, value, term.breaks.get(item, ())) for item, value in zip(term.inputs, values, strict=True)
    ]
    scores = {point: as_span(term.score(*point)) for point in product(*axes)}
    swings = {}
    for index, item in enumerate(term.inputs):
        if len(axes[index]) > 1:
            lines: dict[tuple[Value, ...], list[Span]] = {}
            for point, score in scores.items():
                lines.setdefault(point[:index] + point[index + 1 :], []).append(score)
            swings[item.name] = max(map(_movement, lines.values()))
    amounts = frozenset(end for score in scores.values() for end in (score.low, score.high))
    return Reach(min(amounts), max(amounts), amounts, swings)


def _movement(line: list[Span]) -> float:
    return max(score.high for score in line) - min(score.low for score in line) if len(set(line)) > 1 else 0


def _candidates(item: Input, value: Value | None, breaks: Sequence[float]) -> Sequence[Value]:
    """Enough values of an input to meet every step and extreme of a term."""
    if value is None:
        if item.kind == "boolean":
            return (False, True)
        value = item.span or frozenset(item.choices)
    if isinstance(value, frozenset):
        return sorted(value)
    if not isinstance(value, Span):
        return (value,)
    points = {value.low, value.top, *breaks}
    for edge in breaks:
        whole = item.kind == "integer"
        points.update(edge + side if whole else math.nextafter(edge, side * math.inf) for side in (-1, 1))
    return sorted(point for point in points if value.low <= point <= value.top)


def flag(item: Input, amount: float) -> Term:
    """`amount` if a boolean input is true."""
    return Term(item.label, (item,), lambda present: amount if present else 0, f"{amount:.8g}")


def choice(item: Input, **amounts: float) -> Term:
    """An amount for each category; those not named add nothing."""
    table = dict.fromkeys(item.choices, 0) | amounts
    if len(table) != len(item.choices):
        raise ValueError(f"{item.name} has no category {', '.join(amounts.keys() - item.choices.keys())}")
    rule = "; ".join(f"{item.choices[code]}: {amount:.8g}" for code, amount in table.items())
    return Term(item.label, (item,), table.__getitem__, rule)


def steps(*bands: tuple[Condition, float], otherwise: float = 0) -> Term:
    """The amount of the first condition that holds. All are about the same input."""
    item = bands[0][0].input

    def score(value: Any) -> float:
        for condition, amount in bands:
            if condition.test(value):
                return amount
        return otherwise

    rows = (f"{condition.text.removeprefix(item.label).lstrip(': ')}: {amount:.8g}" for condition, amount in bands)
    edges = [condition.edge for condition, _ in bands if condition.edge is not None]
    return Term(item.label, (item,), score, f"{'; else '.join(rows)}; else {otherwise:.8g}", {item: edges})


def line(item: Input, *, odds_ratio: float, per: float, center: float) -> Term:
    """Log-odds that change by `odds_ratio` for every `per` units, and are zero at `center`."""
    slope = math.log(odds_ratio) / per
    rule = f"ln {odds_ratio:g} × (x − {center:.4g}) / {per:.4g}"
    return Term(item.label, (item,), lambda value: slope * (value - center), rule)
