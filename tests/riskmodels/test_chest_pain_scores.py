import pytest

from riskmodels import MODELS
from riskmodels.catalog.goldman import COUNTS
from riskmodels.inputs import Span
from tests.riskmodels.patients import nothing_else, score


@pytest.mark.parametrize(
    "findings, risk",
    [("", 0.0128), ("st_elevation", 0.7698), ("st_depression sweating left_arm_pain", 0.3828)],
)
def test_edinburgh_worked_examples(findings, risk):
    values = nothing_else("acs-logistic") | dict.fromkeys(findings.split(), True)
    assert score("acs-logistic", **values)["risk"] == pytest.approx(risk, abs=5e-5)


def test_edinburgh_predictions_fall_where_they_did_in_the_cohort(shared):
    header, *rows = (line.split(",") for line in (shared / "data/edinburgh/edinburgh.csv").read_text().split())
    groups = [[0, 0] for _ in range(4)]
    for *cells, infarction in rows:
        risk = score("acs-logistic", **{name: cell == "1" for name, cell in zip(header, cells, strict=False)})["risk"]
        group = groups[sum(risk >= cut for cut in (0.02, 0.10, 0.50))]
        group[0] += int(infarction)
        group[1] += 1
    assert groups == [[7, 734], [11, 158], [43, 107], [213, 254]]


HEART_ZERO = nothing_else(
    "heart", age_years=44, heart_history="slightly_suspicious", heart_ecg="normal", troponin_ratio=1
)


@pytest.mark.parametrize(
    "changes, points, risk",
    [
        ({}, 0, 0.017),
        ({"age_years": 45}, 1, 0.017),
        ({"age_years": 64}, 1, 0.017),
        ({"age_years": 65}, 2, 0.017),
        ({"troponin_ratio": 1.01}, 1, 0.017),
        ({"troponin_ratio": 2.99}, 1, 0.017),
        ({"troponin_ratio": 3}, 2, 0.017),
        ({"troponin_ratio": Span(2, 3, high_open=True)}, 1, 0.017),
        ({"obesity": True, "diabetes": True}, 1, 0.017),
        ({"obesity": True, "diabetes": True, "hypertension": True}, 2, 0.017),
        ({"obesity": True, "atherosclerotic_disease": True, "age_years": 45}, 3, 0.017),
        ({"heart_history": "highly_suspicious", "heart_ecg": "significant_st_deviation"}, 4, 0.166),
        ({"heart_history": "highly_suspicious", "age_years": 65, "troponin_ratio": 3}, 6, 0.166),
        ({"heart_history": "highly_suspicious", "age_years": 65, "troponin_ratio": 3, "obesity": True}, 7, 0.501),
    ],
)
def test_heart_boundaries(changes, points, risk):
    assert score("heart", **HEART_ZERO | changes) == {"points": points, "risk": risk}


@pytest.mark.parametrize("finding", [{"troponin_ratio": 2}, {"heart_ecg": "significant_st_deviation"}])
def test_a_low_heart_total_that_hides_a_finding_says_so(finding):
    assert "never low risk" in MODELS["heart"].evaluate(HEART_ZERO | finding).notes[0]


@pytest.mark.parametrize(
    "values, points",
    [
        ({"age_years": 62, "sex": "male", "sweating": True, "pain_radiates_arm_shoulder_neck_jaw": True}, 24),
        ({"age_years": 50, "known_cad": True}, 8),
        ({"age_years": 51, "known_cad": True}, 6),
        ({"age_years": 45, "hypertension": True, "diabetes": True}, 2),
        ({"age_years": 46, "hypertension": True, "diabetes": True, "current_smoker": True, "known_cad": True}, 8),
        ({"age_years": 85}, 18),
        ({"age_years": 101}, 20),
    ],
)
def test_edacs_worked_examples(values, points):
    assert score("edacs", **nothing_else("edacs", sex="female") | values) == {"points": points}


@pytest.mark.parametrize("model_id, least, most", [("edacs", -8, 34), ("heart", 0, 10), ("timi", 0, 7)])
def test_published_limits_of_the_totals(model_id, least, most):
    assert score(model_id)["points"] == Span(least, most)


def test_timi_rates_and_bands():
    values = nothing_else("timi", age_years=64, hypertension=True, diabetes=True)
    found = [tuple(score("timi", **values).values())]
    items = ["current_smoker", "coronary_stenosis_50", "aspirin_last_7_days", "severe_angina_24h", "st_deviation"]
    for name, value in (*((item, True) for item in items), ("age_years", 65), ("troponin_ratio", 1.1)):
        values[name] = value
        found.append(tuple(score("timi", **values).values()))
    rates = [0.047, 0.047, 0.083, 0.132, 0.199, 0.262, 0.409, 0.409]
    assert found == list(zip(range(8), rates, ["low"] * 3 + ["intermediate"] * 2 + ["high"] * 3, strict=True))


RADIATES = "pain_radiates_neck_left_shoulder_left_arm"
GOLDMAN_PLAIN = nothing_else("goldman", age_years=40, hours_since_onset=47, longest_episode_minutes=60)


@pytest.mark.parametrize(
    "findings, numbers, group, risk",
    [
        ("st_elevation", {}, "N", 262 / 350),
        ("new_q_waves", {"hours_since_onset": 48}, "N", 262 / 350),
        ("new_st_t_changes", {"hours_since_onset": 48}, "M", 32 / 149),
        ("prior_mi_or_angina", {"hours_since_onset": 48}, "L", 17 / 1039),
        ("prior_mi_or_angina new_st_t_changes", {}, "K", 89 / 343),
        ("prior_mi_or_angina pain_worse_than_angina_or_like_mi", {"longest_episode_minutes": 59}, "H", 16 / 404),
        ("prior_mi_or_angina pain_worse_than_angina_or_like_mi", {}, "J", 34 / 304),
        ("prior_mi_or_angina", {}, "I", 2 / 194),
        ("new_st_t_changes", {}, "B", 39 / 150),
        ("", {}, "A", 24 / 1218),
        (RADIATES, {"age_years": 39}, "C/D", 4 / 203),
        (f"{RADIATES} pain_reproduced_by_palpation", {}, "C/D", 4 / 203),
        (f"{RADIATES} pain_radiates_back_abdomen_legs stabbing_pain", {}, "E", 5 / 65),
        (f"{RADIATES} stabbing_pain", {}, "F", 1 / 57),
        (RADIATES, {}, "G", 51 / 294),
    ],
)
def test_every_goldman_group(findings, numbers, group, risk):
    values = GOLDMAN_PLAIN | dict.fromkeys(findings.split(), True) | numbers
    assert score("goldman", **values) == {"risk": risk, "group": group}


def test_goldman_counts_give_the_published_accuracy():
    infarctions, patients, _ = map(sum, zip(*COUNTS.values(), strict=True))
    caught, flagged, _ = map(sum, zip(*(row for row in COUNTS.values() if row[2]), strict=True))
    assert (infarctions, patients) == (576, 4770)
    assert caught / infarctions == pytest.approx(0.880, abs=5e-4)
    assert 1 - (flagged - caught) / (patients - infarctions) == pytest.approx(0.742, abs=5e-4)


def test_goldman_needs_only_the_inputs_on_its_path():
    assert MODELS["goldman"].evaluate({"new_q_waves": True}).unknown == ()


def test_goldman_names_an_input_that_decides_between_groups_of_the_same_rate():
    values = {name: value for name, value in GOLDMAN_PLAIN.items() if name != RADIATES} | {"age_years": 30}
    result = MODELS["goldman"].evaluate(values)
    assert (result.outputs["group"], result.unknown) == (("A", "C/D"), (RADIATES,))


def test_goldman_warns_where_it_ignores_st_changes():
    result = MODELS["goldman"].evaluate(GOLDMAN_PLAIN | {RADIATES: True, "new_st_t_changes": True})
    assert "ignore the new ST-T changes" in result.notes[0]


TIPI_MAN = nothing_else(
    "aci-tipi",
    age_years=60,
    sex="male",
    chest_or_left_arm_pain="chief_complaint",
    st_elevation_mm=0,
    st_depression_mm=0,
    t_wave_shape="normal",
)


@pytest.mark.parametrize(
    "changes, risk, band",
    [
        ({}, 0.2959, "25_to_55"),
        ({"st_depression_mm": 1, "t_wave_shape": "inverted_1_to_5_mm"}, 0.7189, "55_or_more"),
        ({"age_years": 35, "sex": "female"}, 0.0369, "under_10"),
    ],
)
def test_aci_tipi_worked_examples(changes, risk, band):
    assert score("aci-tipi", **TIPI_MAN | changes) == {"risk": pytest.approx(risk, abs=5e-5), "band": band}


@pytest.mark.parametrize("shape", ["flat", "inverted_over_5_mm"])
def test_aci_tipi_spans_both_codings_of_a_disputed_t_wave(shape):
    result = MODELS["aci-tipi"].evaluate(TIPI_MAN | {"t_wave_shape": shape})
    assert (result.outputs["risk"].low, result.outputs["risk"].high) == pytest.approx((0.42, 0.80), abs=5e-3)
    assert result.open == ()
    assert "disputed" in result.notes[0]
