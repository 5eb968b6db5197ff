import numpy as np
import pytest

from riskmodels import MODELS
from validation.afford_intercept import TABLE_1, Quartiles, derive

SIZE = 40_000
SIMULATION_ERROR = 0.01


def test_the_derivation_lands_in_the_documented_span():
    independent, chosen, correlated = (derive(correlation=each, size=SIZE) for each in (0, 0.1, 0.5))
    assert (
        -1.31 - SIMULATION_ERROR
        < correlated.intercept
        < chosen.intercept
        < independent.intercept
        < -1.22 + SIMULATION_ERROR
    )
    assert chosen.intercept == pytest.approx(MODELS["afford"].intercept, abs=0.02)
    # Only the first count is fitted. The study saw 94 and 41 of the other two.
    assert list(chosen.expected_events.values()) == pytest.approx([133, 94, 41], abs=2)
    assert chosen.share_under_10_percent == pytest.approx(0.09, abs=0.015)


@pytest.mark.parametrize("name", [name for name, row in TABLE_1.items() if isinstance(row, Quartiles)])
def test_the_simulated_cohort_has_the_studys_quartiles(name):
    row = TABLE_1[name]
    drawn = row.draw(MODELS["afford"].inputs[name], np.random.default_rng(1).standard_normal(SIZE))
    assert np.percentile(drawn, [25, 50, 75]) == pytest.approx([row.lower, row.median, row.upper], rel=0.03)
