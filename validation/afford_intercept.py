"""Derive AFFORD's unpublished intercept. Run it with `python -m validation.afford_intercept`.

We simulate a cohort with the quartiles and shares of Table 1 in Barrett et al. 2015, and find the intercept at which
it expects the study's 133 events in 497 patients. The paper does not say how its predictors go together, so the
markers of illness share one latent factor, and the result is given for several strengths of that correlation.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr, ndtri

from riskmodels.catalog.afford import MODEL
from riskmodels.inputs import Input, as_span

Array = NDArray[np.float64]

PATIENTS = 497
EVENTS = {"risk": 133, "hospitalization_or_worse": 94, "stroke_or_death": 41}


@dataclass(frozen=True)
class Quartiles:
    """A normal distribution with its own spread on each side of the median; for a skewed one, of the logarithm."""

    lower: float
    median: float
    upper: float
    skewed: bool = False

    def draw(self, item: Input, z: Array) -> list[object]:
        points = np.array([self.lower, self.median, self.upper])
        lower, median, upper = np.log(points) if self.skewed else points
        drawn = median + z / ndtri(0.75) * np.where(z < 0, median - lower, upper - median)
        held = as_span(item.span)
        return list(np.clip(np.exp(drawn) if self.skewed else drawn, held.low, held.high).tolist())


@dataclass(frozen=True)
class Counts:
    """Patients in each category, from the healthiest to the sickest."""

    patients: dict[object, float]

    def draw(self, item: Input, z: Array) -> list[object]:
        counts, categories = np.array(list(self.patients.values())), list(self.patients)
        return [categories[index] for index in np.searchsorted(counts.cumsum()[:-1] / counts.sum(), ndtr(z))]


def _present_in(patients: int) -> Counts:
    return Counts({False: PATIENTS - patients, True: patients})


TABLE_1: dict[str, Quartiles | Counts] = {
    "age_years": Quartiles(58, 68, 78),
    "systolic_bp": Quartiles(117, 134, 152),
    "respiratory_rate": Quartiles(16, 18, 20),
    "spo2_percent": Quartiles(95, 97, 98),
    "temperature_c": Quartiles(36.39, 36.67, 36.94),  # Not in the paper: we assume 97.5 to 98.5 °F.
    "supplemental_oxygen": _present_in(58),
    "sotalol": _present_in(36),
    "heart_failure": _present_in(167),
    "prior_pci": _present_in(82),
    "prior_cardioversion": _present_in(19),
    "prior_ablation": _present_in(44),
    "af_frequency": Counts({"never": 188, "sometimes": 92, "usually": 57, "always": 131}),
    "heart_rate_2h": Quartiles(77, 93, 116),
    "chest_radiograph": Counts({"normal": 50, "chronic": 25, "acute": 25}),  # Not in the paper: assumed.
    "hemoglobin_g_dl": Quartiles(12, 14, 15),
    "creatinine_mg_dl": Quartiles(0.86, 1.07, 1.39, skewed=True),
    "bnp_pg_ml": Quartiles(114, 261, 538, skewed=True),
}
# The markers of illness, and whether each rises or falls with it.
WITH_ILLNESS = {
    "age_years": 1,
    "respiratory_rate": 1,
    "spo2_percent": -1,
    "supplemental_oxygen": 1,
    "heart_failure": 1,
    "chest_radiograph": 1,
    "hemoglobin_g_dl": -1,
    "creatinine_mg_dl": 1,
    "bnp_pg_ml": 1,
}


@dataclass(frozen=True)
class Derivation:
    intercept: float
    expected_events: dict[str, float]
    """In 497 patients. Only `risk` is fitted, so the other two test the reconstruction."""
    share_under_10_percent: float


def simulate(*, correlation: float, size: int, seed: int) -> Array:
    """The sum of AFFORD's terms for each patient of a simulated cohort."""
    random = np.random.default_rng(seed)
    illness = random.standard_normal(size)
    sums = np.zeros(size)
    for term in MODEL.terms:
        (item,) = term.inputs
        loading = WITH_ILLNESS.get(item.name, 0) * np.sqrt(correlation)
        z = loading * illness + np.sqrt(1 - loading**2) * random.standard_normal(size)
        sums += np.fromiter(map(term.score, TABLE_1[item.name].draw(item, z)), float)
    return sums


def derive(*, correlation: float, size: int = 200_000, seed: int = 2015) -> Derivation:
    """The intercept when any two markers of illness have this correlation."""
    sums = simulate(correlation=correlation, size=size, seed=seed)
    intercept = float(brentq(lambda guess: expit(guess + sums).mean() - EVENTS["risk"] / PATIENTS, -10, 10))
    shifts = {"risk": 0.0} | {output.name: shift for output, shift in MODEL.shifted}
    events = {name: PATIENTS * float(expit(intercept + shift + sums).mean()) for name, shift in shifts.items()}
    return Derivation(intercept, events, float(np.mean(intercept + sums < logit(0.10))))


def main() -> None:
    print(f"The model uses {MODEL.intercept}. The study had {' / '.join(map(str, EVENTS.values()))} events.")
    print("correlation  intercept  expected events  under 10%")
    for correlation in (0, 0.1, 0.3, 0.5):
        found = derive(correlation=correlation)
        events = " / ".join(f"{count:.0f}" for count in found.expected_events.values())
        print(f"{correlation:11.1f}  {found.intercept:9.3f}  {events:>15}  {found.share_under_10_percent:9.0%}")


if __name__ == "__main__":
    main()
