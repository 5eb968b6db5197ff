import pytest

from riskmodels.inputs import Span
from tests.patients import DAY, HOUR, REASSURING, YEAR, before, coded, in_emergency, limit, with_chest_pain

ESC = {"chest_pain_rule": "esc-0-1h", "troponin_assay": "roche_elecsys_tnt"}
LATE = REASSURING | {"hours_since_onset": 5}
EDACS = {"chest_pain_rule": "edacs-adp"}
EDACS_ANSWERS = dict.fromkeys(
    (
        "new_ischemic_ecg", "sweating", "pain_radiates_arm_shoulder_neck_jaw", "pain_on_inspiration",
        "pain_reproduced_by_palpation", "ongoing_or_crescendo_pain",
    ),
    False,
)  # fmt: skip


def saying(**answers):
    return with_chest_pain(answers=REASSURING | answers)


@pytest.mark.parametrize(
    ("patient", "options", "band"),
    [
        (with_chest_pain(), {}, "low"),
        (with_chest_pain(answers={}), {}, "indeterminate"),
        (with_chest_pain(20), {}, "indeterminate"),
        (with_chest_pain().diagnose("CAD s/p stent 2019", None), {}, "indeterminate"),
        (with_chest_pain().diagnose("Family hx of CAD, uncle", None), {}, "low"),
        (with_chest_pain().edit("troponin-20", effectiveDateTime=None, issued=before(195)), {}, "indeterminate"),
        (with_chest_pain(troponins=[(189, 6), (10, 7)]), {}, "indeterminate"),
        (with_chest_pain(troponins=[(20 * HOUR, 6), (10, 7)]), {}, "indeterminate"),
        (
            with_chest_pain(troponins=[(195, 6)]).measure("troponin_i", 0.01, referenceRange=limit(40)),
            {},
            "indeterminate",
        ),
        (with_chest_pain(troponins=[]).measure("troponin", 6, 195).measure("troponin", 6), {}, "indeterminate"),
        (
            with_chest_pain(troponins=[]).measure("troponin", 6, 195).measure("troponin", 6),
            {"troponin_limit_ng_l": 14},
            "low",
        ),
        (saying(heart_history="highly_suspicious", obesity=True), {}, "raised"),
        (saying(ongoing_or_crescendo_pain=True), {}, "raised"),
        (with_chest_pain(40).diagnose("icd10|I25.10", YEAR), {}, "raised"),
        (saying(known_cad=False, atherosclerotic_disease=False).diagnose("icd10|I20.0"), {}, "raised"),
        (saying(abnormal_vital_signs=True), {}, "raised"),
        (saying(coronary_stenosis_50=True), {}, "raised"),
        (saying(severe_angina_24h=True), {}, "raised"),
        (saying(heart_history="highly_suspicious", current_smoker=True), {}, "raised"),
        (with_chest_pain().order("sct|232717009", at=9 * DAY), {}, "raised"),
        (with_chest_pain(answers=REASSURING | {"troponin_3h_ratio": 0.3}, troponins=[(195, 6)]), {}, "low"),
        (with_chest_pain(answers=REASSURING | {"troponin_3h_ratio": 0.3}, troponins=[(30, 6)]), {}, "indeterminate"),
        (
            with_chest_pain(troponins=[(48 * HOUR, 6), (44 * HOUR, 6)]).encounter(start=49 * HOUR, id="old"),
            {},
            "indeterminate",
        ),
        (with_chest_pain(answers=LATE | {"troponin_0h_ng_l": 3}, troponins=[(195, 13)]), ESC, "indeterminate"),
        (with_chest_pain(answers=LATE, troponins=[(195, 4), (95, 8)]), ESC, "raised"),
        (with_chest_pain().answer(qtc_ms=560), {}, "concern"),
        (saying(st_elevation=True), {}, "concern"),
        (saying(heart_ecg="significant_st_deviation"), {}, "concern"),
        (saying(hypoperfusion=True), {}, "concern"),
        (with_chest_pain().diagnose("icd10|I21.4"), {}, "concern"),
        (with_chest_pain(52, EDACS_ANSWERS, [(195, 6), (70, 7)]), EDACS, "low"),
        (with_chest_pain(52, EDACS_ANSWERS, [(195, 6), (80, 7)]), EDACS, "indeterminate"),
        (with_chest_pain(62, EDACS_ANSWERS), EDACS, "raised"),
        (with_chest_pain(52, EDACS_ANSWERS).measure("pulse", 110), EDACS, "raised"),
        (with_chest_pain(troponins=[(195, 8), (135, 9)]), ESC, "low"),
        (with_chest_pain(troponins=[(195, 8), (100, 9)]), ESC, "indeterminate"),
        (with_chest_pain(troponins=[(195, 8), (135, 12)]), ESC, "raised"),
        (with_chest_pain(troponins=[(195, 8), (135, 9)], answers={"new_ischemic_ecg": False}), ESC, "indeterminate"),
        (with_chest_pain(troponins=[(195, 8), (135, 9)]).diagnose("icd10|Z95.5", YEAR), ESC, "raised"),
        (with_chest_pain(troponins=[(195, "<5")], answers=REASSURING | {"hours_since_onset": 4}), ESC, "low"),
        (with_chest_pain(troponins=[(195, "<6")], answers=REASSURING | {"hours_since_onset": 4}), ESC, "indeterminate"),
    ],
)
def test_bands(patient, options, band):
    assessment = patient.assessed("chest-pain", **options)
    assert (assessment.band, assessment.discharge) == (band, band == "low")


def test_a_bedside_troponin_rules_nothing_out():
    patient = with_chest_pain(troponins=[], answers=REASSURING | {"hours_since_onset": 9}).measure("troponin_i", 0)
    assert not patient.may_go(chest_pain_rule="esc-0-1h", troponin_assay="abbott_architect_tni")


def smoking(code):
    return lambda patient: patient.observe(
        "loinc|72166-2", 30 * DAY, "social-history", valueCodeableConcept=coded(code)
    )


@pytest.mark.parametrize(
    ("edit", "name", "value"),
    [
        (lambda p: p, "family_history_cad", None),
        (lambda p: p, "obesity", None),
        (lambda p: p, "current_smoker", None),
        (lambda p: p, "hypertension", False),
        (lambda p: p.diagnose("icd10|Z82.49", YEAR), "family_history_cad", True),
        (lambda p: p.measure("weight", 100).measure("height", 175, 100 * DAY), "obesity", True),
        (lambda p: p.measure("weight", 80).measure("height", 175, 100 * DAY), "obesity", False),
        (smoking("sct|266919005"), "current_or_recent_smoker", False),
        (smoking("sct|8517006"), "current_or_recent_smoker", None),
        (smoking("sct|8517006"), "current_smoker", False),
        (lambda p: p.diagnose("icd10|F17.210", YEAR), "current_smoker", True),
        (lambda p: p.takes("atorvastatin"), "hypercholesterolemia", True),
        (lambda p: p.takes("metformin"), "diabetes", True),
        (lambda p: p.takes("aspirin 81 mg"), "aspirin_last_7_days", True),
        (lambda p: p.perform("cpt|92928", YEAR), "known_cad", True),
        (lambda p: p.diagnose("icd10|I25.10", YEAR), "coronary_stenosis_50", None),
        (lambda p: p.diagnose("icd10|Z86.73", YEAR), "atherosclerotic_disease", True),
        (lambda p: p.measure("troponin", "<7", referenceRange=limit(14)), "troponin_ratio", Span(0, 0.5, True)),
    ],
)
def test_inputs(edit, name, value):
    assert edit(with_chest_pain(answers={}, troponins=[])).value(name, "chest-pain") == value


def test_an_old_infarction_written_down_today_is_not_chest_pain():
    assert in_emergency().diagnose("icd10|I21.4", onsetDateTime="2015-02-01").assessed("chest-pain") is None
