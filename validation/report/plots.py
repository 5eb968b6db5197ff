"""The report's pictures, each an SVG in a data URL. Each takes one or more groups of patients by name."""

import base64
import io
import math
from collections.abc import Iterator, Mapping
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from validation.estimates import Estimate
from validation.performance import FEWEST_EVENTS_TO_MODEL, Performance

Groups = Mapping[str, Performance]

# Told apart with color blindness, and by their dashes on paper.
COLORS = ("#0b5fa5", "#c8500a", "#00805c", "#a0479b", "#5b6470")
DASHES = ("solid", (0, (5, 1.5)), (0, (1.2, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 2.5)))
INK, GUIDE, GRID = "#3d4650", "#8b949e", "#e9ecef"
MOST_BANDS = 2


def plottable(groups: Groups) -> Groups:
    return {
        name: group
        for name, group in groups.items()
        if min(group.accuracy.events, group.accuracy.visits - group.accuracy.events) >= FEWEST_EVENTS_TO_MODEL
    }


def roc(groups: Groups) -> str:
    axes = _axes("False positives (1 − specificity)", "Sensitivity", 1)
    axes.plot((0, 1), (0, 1), color=GUIDE, linewidth=0.8, label="chance")
    for group, style in _styled(groups):
        if curve := group.accuracy.roc:
            axes.plot(curve.false_positive_rate, curve.sensitivity, clip_on=False, **style)
    return _image(axes)


def calibration(groups: Groups, threshold: float | None) -> str:
    alone = len(groups) == 1
    reach = [threshold or 0]
    for group in groups.values():
        if curve := group.accuracy.smoothed:
            reach += [*curve.predicted, *curve.observed]
        if alone or not curve:
            reach += [end for predicted, observed in _tenths(group) for end in (predicted, observed.high)]
    limit = min(1, math.ceil(max(reach) * 20 + 0.01) / 20)
    axes = _axes("Predicted risk", "Observed rate", limit)
    axes.plot((0, 1), (0, 1), color=GUIDE, linewidth=0.8, label="perfect")
    _mark(axes, threshold)
    for group, style in _styled(groups):
        color = style["color"]
        if curve := group.accuracy.smoothed:
            axes.plot(curve.predicted, curve.observed, **(style | {"label": "smoothed"} if alone else style))
            if len(groups) <= MOST_BANDS:
                axes.fill_between(curve.predicted, curve.low, curve.high, color=color, alpha=0.11, linewidth=0)
        if alone or not curve:
            predicted, observed = zip(*_tenths(group), strict=True)
            bars = [[each.value - each.low for each in observed], [each.high - each.value for each in observed]]
            rates = [each.value for each in observed]
            label = "by decile" if alone else style["label"]
            axes.errorbar(predicted, rates, bars, fmt="o", color=color, markersize=3.5, elinewidth=0.8, label=label)
    return _image(axes)


def decision(groups: Groups, threshold: float | None) -> str:
    curves = [group.decision_curve for group in groups.values()]
    axes = _axes("Risk at which one would act", "Net benefit per 100 patients", curves[0].thresholds[-1])
    top = max(*(max(*curve.model, *curve.treat_all) for curve in curves), 0.001) * 1.08
    axes.set_ylim(-0.15 * top, top)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value * 100:zg}".replace("-", "−")))
    axes.axhline(0, color=INK, linewidth=0.8, label="act on nobody")
    _mark(axes, threshold)
    for group, style in _styled(groups):
        curve = group.decision_curve
        if len(groups) == 1:
            axes.plot(curve.thresholds, curve.treat_all, color=COLORS[1], linewidth=1, label="act on all")
        else:
            axes.plot(curve.thresholds, curve.treat_all, color=style["color"], linewidth=0.6, alpha=0.5)
        axes.plot(curve.thresholds, curve.model, **style)
    return _image(axes)


def _tenths(group: Performance) -> list[tuple[float, Estimate]]:
    return [(tenth.predicted, tenth.observed) for tenth in group.accuracy.deciles if tenth.observed]


def _styled(groups: Groups) -> Iterator[tuple[Performance, dict[str, Any]]]:
    for (name, group), color, dashes in zip(groups.items(), COLORS, DASHES, strict=False):
        yield group, {"label": name, "color": color, "linestyle": dashes, "linewidth": 1.6}


def _mark(axes: Axes, threshold: float | None) -> None:
    if threshold is not None:
        axes.axvline(threshold, color=GUIDE, linewidth=0.8, linestyle=(0, (2, 2)), label="threshold")


def _axes(across: str, up: str, limit: float) -> Axes:
    axes = Figure(figsize=(3.5, 3.9)).add_axes((0.175, 0.255, 0.775, 0.715))
    axes.set(xlim=(0, limit), ylim=(0, limit), axisbelow=True)
    for axis, label in ((axes.xaxis, across), (axes.yaxis, up)):
        axis.set_label_text(label, color=INK, fontsize=9.5)
        axis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5, 10)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value * 100:g}%"))
    axes.tick_params(colors=INK, labelsize=8.5, length=0, pad=5)
    axes.grid(color=GRID, linewidth=0.7)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GUIDE)
    return axes


def _image(axes: Axes) -> str:
    columns = 2 if len(axes.get_legend_handles_labels()[1]) == 4 else 3
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.44, -0.18),
        ncols=columns,
        frameon=False,
        fontsize=8.5,
        labelcolor=INK,
        columnspacing=1,
        handletextpad=0.5,
        borderpad=0,
    )
    drawing = io.BytesIO()
    # A fixed salt and no date make the same study give the same bytes.
    with rc_context({"svg.hashsalt": "cardiac-cds"}):
        axes.figure.canvas.print_figure(drawing, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"
