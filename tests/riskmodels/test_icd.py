import math
import subprocess
import sys

import pytest
from scipy.integrate import quad

from riskmodels import MODELS
from riskmodels.catalog.icd_shock_death import COVARIATES, LOG_BASELINES
from riskmodels.inputs import InputError, Span
from tests.riskmodels.patients import nothing_else, score

ICD = MODELS["icd-shock-death"]
PATIENT_A = nothing_else(
    ICD.id,
    atrial_fibrillation=True,
    lvef_percent=20,
    diabetes=True,
    renal_insufficiency=True,
    creatinine_mg_dl=1.3,
    nyha_class=2,
    age_years=73,
    sodium_mmol_l=137,
)


def integrate(values, years, survival, density):
    """The four outcomes by adaptive quadrature, straight from their definitions."""
    shock, death, later_death = (
        math.exp(baseline)
        * math.prod(c.hazard_ratios[k] ** ((values[c.input.name] - c.center) / c.per) for c in COVARIATES)
        for k, baseline in enumerate(LOG_BASELINES)
    )
    first_three = [
        survival((shock + death) * years),
        quad(lambda u: shock * density((shock + death) * u + later_death * (years - u) ** 1.5), 0, years)[0],
        quad(lambda u: death * density((shock + death) * u), 0, years)[0],
    ]
    return [*first_three, 1 - sum(first_three)]


def test_it_agrees_with_an_independent_implementation():
    values = nothing_else(
        ICD.id, age_years=56, lvef_percent=29, nyha_class=3, creatinine_mg_dl=1.82, sodium_mmol_l=130, months=12
    )
    assert list(score(ICD.id, **values).values()) == pytest.approx([0.686353, 0.165517, 0.145555, 0.002575], abs=1e-6)


def test_the_parameters_come_near_the_papers_worked_example():
    """The paper gives 23, 36, 18 and 23% at 40 months, with the frailty fixed at 1."""
    found = integrate(PATIENT_A, 40 / 12, lambda s: math.exp(-s), lambda s: math.exp(-s))
    assert found == pytest.approx([0.235, 0.365, 0.199, 0.200], abs=1e-3)


def test_the_quadrature_holds_for_the_sickest_patient():
    values = PATIENT_A | {"lvef_percent": 10, "creatinine_mg_dl": 3, "nyha_class": 3, "age_years": 90}
    expected = integrate(values, 5, lambda s: (1 + 0.6 * s) ** (-1 / 0.6), lambda s: (1 + 0.6 * s) ** (-1 / 0.6 - 1))
    assert list(score(ICD.id, **values).values()) == pytest.approx(expected, abs=1e-5)


def test_the_timeline_starts_with_no_event_and_always_sums_to_one():
    timeline = [result.outputs for result in ICD.timeline(PATIENT_A).values()]
    assert list(timeline[0].values()) == [1, 0, 0, 0]
    assert timeline[60] == score(ICD.id, **PATIENT_A)
    assert [sum(outputs.values()) for outputs in timeline] == pytest.approx([1] * 61)


def test_the_range_finds_a_peak_inside_the_span_of_lvef():
    values = PATIENT_A | {"diabetes": False, "renal_insufficiency": False}
    del values["lvef_percent"]
    along = [score(ICD.id, **values, lvef_percent=half / 2)["shock_alive"] for half in range(20, 71)]
    assert max(along) > max(along[0], along[-1]) + 0.01
    assert score(ICD.id, **values)["shock_alive"].high == pytest.approx(max(along), abs=0.005)


@pytest.mark.parametrize(
    "values", [{"lvef_percent": 36}, {"nyha_class": 1}, {"nyha_class": 4}, {"months": 61}, {"months": Span(12, 24)}]
)
def test_what_the_trial_did_not_cover_is_refused(values):
    with pytest.raises(InputError, match=next(iter(values))):
        score(ICD.id, **values)


def test_numpy_is_not_imported_until_this_model_runs():
    code = "import sys, service.cli.calc; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
