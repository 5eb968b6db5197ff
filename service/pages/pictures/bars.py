"""Labelled bars on one scale. A bar is solid as far as it is certain, and pale as far as it could reach."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from riskmodels.inputs import Span

MARGIN = 0.04
# The scale goes this far past a limit. At its very end, the line would seem to be labelled by the figures beside it.
PAST_LIMIT = 1.6


@dataclass(frozen=True)
class Bar:
    label: str
    amount: Span
    text: str
    tone: str = "plain"


@dataclass(frozen=True)
class Limit:
    """Drawn as a line across all the bars."""

    amount: float
    text: str


@dataclass(frozen=True)
class Bars:
    kind: ClassVar[str] = "bars"
    title: str
    caption: str
    bars: Sequence[Bar]
    limit: Limit | None = None
    least_extent: float = 0  # so that a small amount does not fill the width

    def place(self, amount: float) -> float:
        """As a percentage of the width."""
        marks = (0, self.limit.amount * PAST_LIMIT if self.limit else 0, self.least_extent)
        ends = [*marks, *(end for bar in self.bars for end in (bar.amount.low, bar.amount.high))]
        least, width = min(ends), (max(ends) - min(ends)) or 1
        return round(100 * (amount - least) / width * (1 - MARGIN) + (100 * MARGIN / 2 if least else 0.3), 2)

    def reach(self, bar: Bar) -> tuple[float, float]:
        """The left edge and the width of the pale part."""
        return self._between(min(bar.amount.low, 0), max(bar.amount.high, 0))

    def certain(self, bar: Bar) -> tuple[float, float]:
        return self._between(min(bar.amount.high, 0), max(bar.amount.low, 0))

    def _between(self, left: float, right: float) -> tuple[float, float]:
        return self.place(left), round(self.place(right) - self.place(left), 2)
