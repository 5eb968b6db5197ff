import pytest

from pathways.assessment import Moment
from riskmodels import MODELS
from riskmodels.inputs import Span
from tests.patients import DAY, HOUR, NOW, YEAR, before, coded, in_emergency, with_af


def with_old_af():
    return in_emergency().diagnose("icd10|I48.91", at=3 * YEAR)


def test_the_chart_fills_the_inputs_that_the_model_is_run_on():
    expected = {
        "age_years": 34, "systolic_bp": 146, "respiratory_rate": 16, "spo2_percent": 98, "temperature_c": 36.8,
        "supplemental_oxygen": False, "sotalol": False, "heart_failure": False, "prior_pci": False,
        "prior_cardioversion": False, "prior_ablation": False, "af_frequency": "sometimes", "heart_rate_2h": 80,
        "hemoglobin_g_dl": 14.4, "creatinine_mg_dl": 0.9, "bnp_pg_ml": 55,
    }  # fmt: skip
    assessment = with_af().assessed()
    assert {name: evidence.value for name, evidence in assessment.inputs.items()} == expected
    assert assessment.results["afford"] == MODELS["afford"].evaluate(expected)
    assert assessment.unknown == ("chest_radiograph",)


@pytest.mark.parametrize(
    ("patient", "applies"),
    [
        (in_emergency(), False),
        (in_emergency().rhythm("afib"), True),
        (in_emergency().complains("Weakness, Atrial fibrillation, Transfer"), True),
        (in_emergency().edit("ed", reasonCode=[coded("icd10|I48.92")]), True),
        (with_af().edit("af", clinicalStatus=coded("resolved")), True),
        (with_old_af(), True),
        (with_old_af().complains("Dizziness"), True),
        (with_old_af().complains("Chest pain"), False),
        (with_old_af().diagnose("icd10|S93.401A"), False),
        (with_old_af().rhythm("sr"), False),
        (with_old_af().rhythm("sr").rhythm("afib", at=60), True),
        (with_old_af().answer(af_this_visit=False), False),
        (in_emergency().diagnose("icd10|I48.91", at=3 * YEAR, status="resolved"), False),
    ],
)
def test_when_it_applies(patient, applies):
    assert (patient.assessed() is not None) is applies


@pytest.mark.parametrize(
    ("patient", "band", "warning"),
    [
        (with_af(), "low", False),
        (with_af().drop("bnp"), "indeterminate", False),
        (with_af(80), "raised", False),
        (
            with_af(90)
            .drop("hemoglobin")
            .measure("hemoglobin", 10.1)
            .measure("creatinine", 2)
            .measure("bnp", 480)
            .answer(systolic_bp=124),
            "raised",
            True,
        ),
        (with_af().diagnose("icd10|A41.9"), "unstable", True),
        (with_af().diagnose("icd10|I63.9"), "unstable", True),
        (with_af().diagnose("icd10|I63.9", verification="differential"), "concern", True),
        (with_af().diagnose("icd10|I63.9", onsetDateTime="2019-04-02"), "low", False),
    ],
)
def test_bands(patient, band, warning):
    assessment = patient.assessed()
    assert (assessment.band, assessment.warning) == (band, warning)


@pytest.mark.parametrize(
    ("edit", "name", "value"),
    [
        (lambda p: p.measure("systolic", 150, at=195), "systolic_bp", Span(146, 150)),
        (lambda p: p.edit("pat", birthDate="1990"), "age_years", Span(35, 36)),
        (lambda p: p.edit("af", code=coded("icd10|I48.19")), "af_frequency", "usually"),
        (lambda p: p.edit("af", code=coded("icd10|I48.21")), "af_frequency", "always"),
        (lambda p: p.edit("af", code=coded("icd10|I48.20")), "af_frequency", None),
        (lambda p: p.edit("af", verificationStatus=coded("provisional")), "af_frequency", None),
        (lambda p: p.measure("flow", 2, at=150).measure("flow", 0), "supplemental_oxygen", True),
        (lambda p: p.report("loinc|36643-5", "sct|17621005"), "chest_radiograph", "normal"),
        (lambda p: p.report("loinc|36643-5", "sct|17621005", "sct|8186001"), "chest_radiograph", "chronic"),
        (lambda p: p.report("loinc|36643-5", "sct|17621005", "local|9"), "chest_radiograph", None),
        (lambda p: p.drop("bnp").measure("ntprobnp", 200), "bnp_pg_ml", Span(10, 200)),
        (lambda p: p.drop("bnp").measure("bnp", 55, at=26 * HOUR), "bnp_pg_ml", 55),
        (lambda p: p.drop("bnp").measure("bnp", 55, at=28 * HOUR), "bnp_pg_ml", None),
        (lambda p: p.drop("bnp").measure("bnp", 55, issued=before(-20)), "bnp_pg_ml", None),
        (lambda p: p.drop("bnp").answer(no_clinical_heart_failure=True), "bnp_pg_ml", Span(0, 538)),
        (
            lambda p: p.drop("bnp").diagnose("icd10|I50.9", YEAR).answer(no_clinical_heart_failure=True),
            "bnp_pg_ml",
            None,
        ),
        (lambda p: p.diagnose("icd10|I50.9", YEAR, verification="unconfirmed"), "heart_failure", None),
        (lambda p: p.perform("sct|180325003", 2 * DAY), "prior_cardioversion", True),
        (lambda p: p.perform("sct|180325003", 230), "prior_cardioversion", False),
        (lambda p: p.perform("sct|180325003", YEAR, status="stopped"), "prior_cardioversion", False),
        (lambda p: p.not_supplied("Procedure"), "prior_cardioversion", None),
        (lambda p: p.not_supplied("Procedure").diagnose("icd10|Z95.5", YEAR), "prior_pci", True),
        (lambda p: p.takes("sotalol", at=100), "sotalol", True),
        (lambda p: p.takes("sotalol", status="unknown", at=100), "sotalol", True),
        (lambda p: p.takes("sotalol", status="unknown", at=100 * DAY), "sotalol", None),
        (
            lambda p: p.takes("sotalol", effectivePeriod={"start": before(YEAR), "end": before(9 * DAY)}),
            "sotalol",
            False,
        ),
        (lambda p: p.prescribe("sotalol", at=100), "sotalol", False),
        (lambda p: p.prescribe("sotalol", at=100, reportedBoolean=True), "sotalol", True),
        (lambda p: p.prescribe("sotalol", at=100 * DAY), "sotalol", True),
        (lambda p: p.not_supplied("MedicationStatement"), "sotalol", False),
        (lambda p: p.failed("MedicationStatement"), "sotalol", None),
    ],
)
def test_inputs(edit, name, value):
    assert edit(with_af()).value(name) == value


def test_early_in_the_visit_the_two_hour_rate_is_the_latest():
    an_hour_in = Moment(NOW.timestamp() - 140 * 60)
    assert with_af().measure("pulse", 96, at=150).value("heart_rate_2h", moment=an_hour_in) == 96


def test_a_patient_is_never_offered_their_own_discharge():
    assessment = with_af().assessed(moment=Moment(NOW.timestamp(), user_is_clinician=False))
    assert (assessment.band, assessment.discharge) == ("low", False)


def test_the_best_case_answers_questions_but_invents_no_measurement():
    best = Moment(NOW.timestamp(), best_case=True)
    patient = with_af(25).drop("bnp").diagnose("icd10|S93.401A").order("CT head")
    assert not patient.may_go()
    assert patient.may_go(moment=best)
    assert not patient.drop("hemoglobin").may_go(moment=best)
    assert not with_af(25).answer(no_other_illness=False).may_go(moment=best)
