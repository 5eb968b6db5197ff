"""A range of risk on a scale, against the threshold."""

from dataclasses import dataclass

from riskmodels.inputs import as_span
from riskmodels.model import Model, Result
from service.pages.figures import stated_risk

# The end of the scale, and the step between its ticks.
SCALES = ((0.2, 0.05), (0.4, 0.1), (0.6, 0.1), (1.0, 0.2))


@dataclass(frozen=True)
class Gauge:
    """Places are percentages of the width."""

    low: float
    high: float
    threshold: float
    threshold_text: str
    ticks: dict[float, str]
    alternative: str


def gauge(model: Model, result: Result, threshold: float) -> Gauge:
    risk = as_span(result.outputs["risk"])
    top, step = next((scale for scale in SCALES if scale[0] >= max(risk.high, 1.5 * threshold)), SCALES[-1])
    side = "under" if risk.high < threshold else "at or over" if risk.low >= threshold else "on both sides of"
    limit = f"{100 * threshold:g}%"
    return Gauge(
        low=round(100 * risk.low / top, 2),
        high=round(100 * risk.high / top, 2),
        threshold=round(100 * threshold / top, 2),
        threshold_text=f"{limit} threshold",
        ticks={round(100 * n * step / top, 2): f"{n * step:.0%}" for n in range(round(top / step) + 1)},
        alternative=f"The risk is {stated_risk(model, risk, threshold)}, {side} the {limit} threshold.",
    )
