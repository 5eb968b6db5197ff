"""Anticoagulation, cardiac arrest, surgery and ICD counseling."""

import pytest

from tests.patients import DAY, HOUR, YEAR, Patient, before, coded, in_emergency, with_af

BYPASS, ICD = "sct|232717009", "cpt|33249"


def unprotected(age=76, sex="male"):
    return Patient(age, sex).diagnose("icd10|I48.91", YEAR)


@pytest.mark.parametrize(
    ("patient", "card"),
    [
        (unprotected(), True),
        (unprotected(70), False),
        (unprotected(70, "female"), False),
        (unprotected(76, "female"), True),
        (unprotected(76, "unknown"), True),
        (unprotected(70).measure("lvef", 30, 30 * DAY), True),
        (unprotected(40).diagnose("icd10|I05.0", YEAR), True),
        (unprotected().takes("aspirin").takes("warfarin", status="stopped").takes("heparin flush"), True),
        (unprotected().diagnose("icd10|K92.2", 31 * DAY), True),
        (unprotected().encounter("IMP").prescribe("enoxaparin"), True),
        (unprotected().encounter("IMP").prescribe("warfarin", status="completed"), False),
        (unprotected().give("warfarin", 5 * HOUR), False),
        (unprotected().failed("Procedure"), False),
        (unprotected().diagnose("icd10|Z51.5", 9 * DAY), False),
        (unprotected().takes("warfarin"), False),
        (unprotected().takes("enoxaparin"), False),
        (unprotected().takes("warfarin", status="unknown", at=100 * DAY), False),
        (unprotected().takes("rxnorm|999999999"), False),
        (unprotected().diagnose("icd9|V58.61", YEAR), False),
        (unprotected().perform("cpt|33340", YEAR), False),
        (unprotected().diagnose("icd10|K92.2", 29 * DAY), False),
        (unprotected().failed("MedicationRequest"), False),
        (unprotected().answer("af-anticoagulation", at=DAY, anticoagulation_addressed=True), False),
        (Patient(76).diagnose("icd10|I48.91", YEAR, verification="provisional"), False),
        (Patient(76).diagnose("icd10|I48.91", YEAR, status="resolved"), False),
        (with_af(76), True),
        (with_af(76).measure("systolic", 70), False),
        (in_emergency(76).diagnose("icd10|I48.91", YEAR).diagnose("icd10|S93.401A"), False),
    ],
)
def test_the_anticoagulation_card_shows_only_for_a_gap(patient, card):
    assert (patient.assessed("af-anticoagulation") is not None) is card


def test_both_anticoagulation_scores_from_one_chart():
    patient = unprotected(76, "female").diagnose("icd10|I69.351", YEAR).diagnose("icd10|I25.2", YEAR).takes("ibuprofen")
    results = (
        patient.measure("systolic", 165, DAY).measure("creatinine", 2.26, DAY).assessed("af-anticoagulation").results
    )
    assert results["cha2ds2-vasc"].outputs["points"] == 2 + 1 + 2 + 1
    assert results["has-bled"].outputs["points"] == 5


def arrested(**fields):
    return Patient(60).encounter().diagnose("icd10|I46.9", **fields)


@pytest.mark.parametrize(
    ("patient", "card"),
    [
        (arrested(), True),
        (arrested(at=70 * HOUR).encounter("IMP", start=70 * HOUR), True),
        (arrested(at=73 * HOUR).encounter("IMP", start=73 * HOUR), False),
        (arrested(onsetDateTime=before(60)).encounter("IMP", start=2 * DAY), False),
        (arrested(at=3 * YEAR), False),
        (arrested().encounter("AMB"), False),
        (arrested().diagnose("icd10|I97.120"), False),
        (arrested().answer("cardiac-arrest", traumatic_arrest=True), False),
    ],
)
def test_when_the_arrest_card_shows(patient, card):
    assert (patient.assessed("cardiac-arrest") is not None) is card


def test_miracle2_shows_only_for_a_comatose_patient():
    patient = arrested().measure("ph", 7.1, 150).measure("ph", 7.3).give("epinephrine", 190)
    assert list(patient.assessed("cardiac-arrest").results) == ["ohca-tree"]
    patient.answer(
        "cardiac-arrest",
        comatose=True,
        witnessed=True,
        shockable_rhythm=True,
        pupils_reactive=True,
        changing_rhythm=False,
    )
    assert patient.assessed("cardiac-arrest").results["miracle2"].outputs["points"] == 1 + 1 + 2


def for_bypass(**fields):
    return Patient(70).order(BYPASS, at=3 * DAY, **fields)


@pytest.mark.parametrize(
    ("patient", "card"),
    [
        (for_bypass(), True),
        (for_bypass().perform(BYPASS, 9 * YEAR), True),
        (Patient(70).perform("cpt|33405", -9 * DAY, status="preparation"), True),
        (Patient(70).order("cpt|33405", 9 * DAY).perform(BYPASS, DAY), True),
        (Patient(70).order(BYPASS, 200 * DAY).diagnose("icd10|Z95.1", 100 * DAY), False),
        (for_bypass().perform(BYPASS, DAY), False),
        (for_bypass(status="completed"), False),
        (for_bypass(status="revoked"), False),
        (Patient(70).order(BYPASS, at=2 * YEAR), False),
    ],
)
def test_when_the_surgery_card_shows(patient, card):
    assert (patient.assessed("cardiac-surgery") is not None) is card


def test_the_orders_hook_speaks_only_of_what_is_being_signed():
    assert for_bypass().outcome(signing="Regular diet").assessments == ()
    assert Patient(70).value("procedure_weight", "cardiac-surgery", signing="cpt|33405") == "single_non_cabg"


@pytest.mark.parametrize(
    ("edit", "name", "value"),
    [
        (lambda p: p, "procedure_weight", "isolated_cabg"),
        (lambda p: p.order("cpt|33405"), "procedure_weight", "two_procedures"),
        (lambda p: p.order("cpt|33405").order("cpt|33430"), "procedure_weight", "three_or_more_procedures"),
        (lambda p: p.order("cpt|33859"), "thoracic_aorta_surgery", True),
        (lambda p: p, "urgency", None),
        (lambda p: p.order(BYPASS, priority="stat"), "urgency", "emergency"),
        (lambda p: p.order(BYPASS, priority="routine"), "urgency", "elective"),
        (lambda p: p.order(BYPASS, priority="routine").encounter("IMP"), "urgency", {"elective", "urgent"}),
        (lambda p: p.diagnose("icd10|I21.4", 90 * DAY), "mi_within_90_days", True),
        (lambda p: p.diagnose("icd10|I21.4", 92 * DAY), "mi_within_90_days", False),
        (lambda p: p.diagnose("icd10|I21.4", None), "mi_within_90_days", None),
        (lambda p: p.perform(BYPASS, 9 * YEAR), "previous_cardiac_surgery", True),
        (lambda p: p.diagnose("icd10|Z95.3", YEAR), "previous_cardiac_surgery", None),
        (lambda p: p.takes("insulin glargine"), "diabetes_on_insulin", True),
        (lambda p: p.diagnose("icd10|J44.9", YEAR), "chronic_lung_disease", True),
        (lambda p: p.diagnose("icd10|Z99.2", YEAR), "on_dialysis", True),
        (lambda p: p.encounter("IMP").give("dobutamine", 30), "critical_preoperative_state", True),
        (lambda p: p, "critical_preoperative_state", None),
        (lambda p: p.measure("creatinine", 1.3, 89 * DAY), "creatinine_mg_dl", 1.3),
        (lambda p: p.measure("creatinine", 1.3, 91 * DAY), "creatinine_mg_dl", None),
        (lambda p: p.measure("lvef", 45, 300 * DAY), "lvef_percent", 45),
        (lambda p: p.measure("lvef", 45, 300 * DAY).measure("lvef", "poor"), "lvef_percent", None),
        (lambda p: p.observe("loinc|88020-3", valueCodeableConcept=coded("loinc|LA28406-9")), "nyha_class", 3),
        (lambda p: p.answer("cardiac-surgery", at=29 * DAY, nyha_class=2), "nyha_class", 2),
        (lambda p: p.answer("cardiac-surgery", at=31 * DAY, nyha_class=2), "nyha_class", None),
    ],
)
def test_surgery_inputs(edit, name, value):
    assert edit(for_bypass()).value(name, "cardiac-surgery") == value


def test_a_value_that_the_model_refuses_is_unknown_and_said_so():
    assessment = for_bypass().measure("creatinine", 31).assessed("cardiac-surgery")
    assert "creatinine_mg_dl" in assessment.unknown
    assert assessment.unreadable == ("creatinine 31 mg/dL, outside the model's range",)


def failing(at=YEAR):
    return Patient(60).diagnose("icd10|I50.22", at).measure("lvef", 35, 100 * DAY)


@pytest.mark.parametrize(
    ("patient", "on_view", "when_ordered"),
    [
        (failing(), True, True),
        (failing().diagnose("sct|444658006", YEAR), True, True),
        (failing().measure("lvef", 0, valueQuantity=None, valueString="25-30%"), True, True),
        (failing().answer("icd-counseling", at=20 * DAY, lvef_percent=45).measure("lvef", 25, DAY), True, True),
        (failing().diagnose("icd10|Z95.811", YEAR), False, True),
        (failing().diagnose("Defibrillator, left chest", YEAR), False, False),
        (failing().encounter(), False, True),
        (failing(at=89 * DAY), False, True),
        (failing().diagnose("icd10|I21.4", 39 * DAY), False, True),
        (failing().perform("cpt|92928", 89 * DAY), False, True),
        (failing().diagnose("icd10|Z51.5", 30 * DAY), False, True),
        (failing().measure("lvef", 36), False, False),
        (failing().drop("lvef").measure("lvef", 25, 370 * DAY), False, False),
        (failing().answer("icd-counseling", nyha_class=4), False, False),
        (failing().observe("loinc|88020-3", valueString="I"), False, False),
        (failing().perform(ICD, YEAR), False, False),
        (failing().diagnose("icd10|Z86.74", YEAR), False, False),
        (failing().diagnose("icd10|I49.01", YEAR), False, False),
    ],
)
def test_when_the_icd_card_shows(patient, on_view, when_ordered):
    assert (patient.assessed("icd-counseling") is not None) is on_view
    assert (patient.assessed("icd-counseling", signing=ICD) is not None) is when_ordered


def test_the_icd_outcomes_are_given_at_three_years_and_five():
    patient = failing().measure("creatinine", 1.1).measure("sodium", 139).answer("icd-counseling", nyha_class=2)
    assessment = patient.assessed("icd-counseling")
    five, three = assessment.results["icd-shock-death"].outputs, assessment.extras["three_years"].outputs
    assert sum(five.values()) == pytest.approx(1)
    assert three["neither"] > five["neither"]


def test_an_arrest_and_its_answers_follow_the_patient_to_intensive_care():
    in_the_ed = {"encounter": {"reference": "Encounter/ed"}}
    patient = Patient(60).encounter(start=600, end=400).encounter("IMP", start=390, id="icu")
    patient.diagnose("icd10|I46.9", None, **in_the_ed)
    patient.answer("cardiac-arrest", 500, in_the_ed, shockable_rhythm=True, witnessed_by_ems=True, comatose=True)
    assessment = patient.assessed("cardiac-arrest")
    assert assessment.results["ohca-tree"].outputs["group"] == "good"
    assert "witnessed" not in assessment.unknown


def test_an_order_being_signed_outweighs_answers_about_an_earlier_plan():
    records = Patient(70).answer("cardiac-surgery", at=9 * DAY, procedure_weight="isolated_cabg")
    assert records.value("procedure_weight", "cardiac-surgery", signing="cpt|33405") == "single_non_cabg"
