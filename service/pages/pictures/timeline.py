"""The four outcomes after an ICD, stacked over 60 months."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import ClassVar

from cards.text import percent
from cards.wording.icd_counseling import OUTCOMES
from pathways.phrases import some_of
from riskmodels.catalog.icd_shock_death import ShockDeathModel
from riskmodels.inputs import Span, Value, as_span

MONTHS = range(0, 61, 2)


@dataclass(frozen=True)
class Layer:
    name: str
    label: str
    outline: str  # SVG points: x in months, y in people from the top
    at_end: str


@dataclass(frozen=True)
class Timeline:
    kind: ClassVar[str] = "timeline"
    title: ClassVar[str] = "100 people with an ICD, over five years"
    layers: list[Layer]  # from the bottom up
    caption: str


def timeline(model: ShockDeathModel, values: Mapping[str, Value]) -> Timeline:
    """Ranges do not stack, so it draws one patient: the nearest to the trial's typical one that the values allow."""
    drawn = {name: _nearest(values.get(name), typical) for name, typical in model.typical.items()}
    results = model.timeline(drawn, MONTHS)
    heights = {
        month: [0, *accumulate(as_span(result.outputs[name]).low for name in OUTCOMES)]
        for month, result in results.items()
    }
    layers = []
    for place, (name, label) in enumerate(OUTCOMES.items()):
        edge = [(month, heights[month][place + 1]) for month in MONTHS]
        edge += [(month, heights[month][place]) for month in reversed(MONTHS)]
        outline = " ".join(f"{month},{100 * (1 - height):.1f}" for month, height in edge)
        layers.append(Layer(name, label, outline, percent(results[MONTHS[-1]].outputs[name]).removesuffix("%")))
    caption = "The numbers are people at five years."
    if assumed := [model.inputs[name].label for name, value in drawn.items() if values.get(name) != value]:
        caption += f" A range cannot be drawn, so this takes the trial's typical values for: {some_of(assumed)}."
    return Timeline(layers, caption)


def _nearest(value: Value | None, typical: Value) -> Value:
    if isinstance(value, Span):
        return min(max(as_span(typical).low, value.low), value.top)
    return typical if value is None else value
