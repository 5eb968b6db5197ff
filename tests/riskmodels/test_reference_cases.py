"""Cases computed by an independent implementation, and other people's published results."""

import json

import pytest

from riskmodels import MODELS
from riskmodels.inputs import as_span

TOLERANCES = {
    "afford": 1e-4,
    "icd-shock-death": 1e-4,
    "acef-2": 1e-9,
    "euroscore-2": 1e-9,
    "euroscore-logistic": 1e-9,
    "euroscore-additive": 0,
}


def assert_matches(model_id, case, tolerance):
    outputs = MODELS[model_id].evaluate(case["inputs"]).outputs
    for name, expected in case["expected"].items():
        ends = (expected["low"], expected["high"]) if isinstance(expected, dict) else (expected, expected)
        found = as_span(outputs[name])
        assert (found.low, found.high) == pytest.approx(ends, abs=tolerance), case


def read(path):
    cases = [json.loads(line) for line in path.read_text().splitlines()]
    assert cases
    return cases


@pytest.mark.parametrize("model_id", TOLERANCES)
def test_computed_cases(shared, model_id):
    for case in read(shared / "vectors" / f"{model_id}.jsonl"):
        assert_matches(model_id, case, TOLERANCES[model_id])


def test_published_cases(shared):
    for case in read(shared / "data" / "published-examples.jsonl"):
        assert_matches(case["model"], case, case.get("tolerance", 0))
