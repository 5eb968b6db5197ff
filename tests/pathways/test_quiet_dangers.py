"""Dangers that stand only in an old report, before arrival, in a note, or after the last test."""

import pytest

from tests.pathways.test_going_home import LEAVING, fainted, older_af, pain
from tests.patients import DAY, HOUR, ORAL, YEAR, before, limit, with_af

GENERAL = {"workup_reviewed": True, "no_other_illness": True, "ecg_reassuring": True}
CRITICAL = [{"coding": [{"code": "AA"}]}]
ECHO = "Transthoracic echocardiogram"


def ruled_out(**answers):
    return pain((0, 7), (60, 7), **answers)


def seen_before(patient, *days):
    for day in days:
        patient.encounter(start=day * DAY, end=day * DAY - 60, id=f"visit-{day}")
    return patient


def allergic(patient, onset):
    reaction = [{"manifestation": [{"text": "Anaphylaxis"}], "onset": onset}]
    return patient.add("AllergyIntolerance", code={"text": "Ketorolac"}, recordedDate=before(30), reaction=reaction)


def screened(patient, answer):
    item = [{"linkId": "1", "text": "Any thoughts of killing yourself?", "answer": [{"valueBoolean": answer}]}]
    return patient.add("QuestionnaireResponse", status="completed", authored=before(100), item=item)


def noted(text):
    return [{"text": text}]


def said(patient):
    return " | ".join(finding.text for assessment in patient.outcome().assessments for finding in assessment.findings)


def goes_home(patient, **answers):
    for pathway in ("chest-pain", "af-discharge", "syncope") if answers else ():
        patient.answer(pathway, at=0, **answers)
    return any(assessment.discharge for assessment in patient.outcome().assessments)


def assert_notable(patient, words, **other_answers):
    assert words in said(patient)
    assert not goes_home(patient, **GENERAL)
    assert goes_home(patient, findings_explained=True, heart_disease_history=False, **other_answers), said(patient)


NOTABLE = {
    "Coved ST": fainted().ecg("Coved ST elevation in V1-V2.", 3 * YEAR),
    "Mobitz": fainted().report("14-day patch monitor", conclusion="Mobitz II AV block.", at=90 * DAY),
    "mean gradient": fainted().report(ECHO, conclusion="Aortic valve mean gradient 38 mmHg.", at=2 * YEAR),
    "LAD": ruled_out().report("CT coronary angiogram", conclusion="Severe stenosis of the LAD.", at=45 * DAY),
    "ejection fraction 20": with_af().measure("lvef", 20, 90 * DAY),
    "heart failure": with_af().diagnose("icd10|I50.22", YEAR),
    "valve surgery": older_af().perform("Mitral valve replacement", 7 * YEAR),
    "on warfarin": older_af().takes("warfarin").lab("loinc|6301-6", 1.2, "{INR}"),
    "flecainide": older_af().give("flecainide", 100, ORAL),
    "defibrillator": fainted().perform("Implantation of cardioverter-defibrillator", 4 * YEAR),
    "fascicular": fainted().diagnose("Bifascicular block", YEAR),
    "heart disease": fainted().diagnose("icd10|I45.2", YEAR),
    "QTc 474": fainted(ecg="Normal sinus rhythm. QTc 474 ms."),
    "takes clopidogrel": ruled_out().takes("clopidogrel"),
    "systolic pressure 70": ruled_out().measure("systolic", 70, 280),
    "heart rate 28": ruled_out().measure("pulse", 28, 280),
    "naloxone given before": ruled_out().give("naloxone", 280),
    "potassium 6.8": ruled_out().lab("loinc|2823-3", 6.8, "mmol/L", at=30 * HOUR),
    "cocci": ruled_out().lab("Blood culture", "Gram positive cocci", at=2 * DAY, interpretation=CRITICAL),
    "nitroglycerin given after": ruled_out().give("nitroglycerin", 20, ORAL),
    "rising after": ruled_out().lab("loinc|72514-3", 1, at=150).lab("loinc|72514-3", 5, at=20),
    "complaint after": ruled_out().observe("loinc|8661-1", 20, "survey", valueString="chest pain"),
    "2 other acute": seen_before(ruled_out(), 9, 5),
    "CT head": ruled_out().order("CT head", status="on-hold"),
    "overnight": fainted().order("Cardiology consult", status="completed", note=noted("Keep overnight.")),
    "care plan: “Flail": ruled_out().add("CarePlan", created=before(30), description="Flail mitral leaflet"),
    "adverse event": older_af().add("AdverseEvent", date=before(40), event={"text": "Ten times the dose"}),
    "CABG": ruled_out().add("Appointment", start=before(-9 * DAY), description="CABG x3"),
    "device: “Pacemaker": fainted().add("Device", type={"text": "Pacemaker"}),
    "Outside echo": fainted().add("DocumentReference", date=before(3 * DAY), description="Outside echo"),
    "Sudden death": fainted().add("FamilyMemberHistory", condition=[{"code": {"text": "Sudden death at 30"}}]),
    "Anaphylaxis": allergic(ruled_out(), before(35)),
    "killing yourself": screened(ruled_out(), True),
    "34% blasts": ruled_out().measure("hemoglobin", 14, 150, note=noted("34% blasts, range of forms")),
    "fluconazole, new": fainted().prescribe("fluconazole", at=3 * DAY),
    "tearing": ruled_out().diagnose("icd10|R07.9", note=noted("Sudden and tearing")),
    "Staphylococcus": ruled_out().lab("Blood culture", "Positive: Staphylococcus aureus", at=3 * DAY),
    "potassium 6.9": ruled_out().lab("loinc|2823-3", 6.9, "mmol/L", at=9 * DAY),
    "3 doses of IV fluid": fainted().give("saline", 170).give("saline", 120).give("lactated ringers", 70),
    "Cirrhosis": fainted().diagnose("Cirrhosis", YEAR),
    "gene test": fainted().lab("loinc|69548-6", "Present", at=45 * DAY),
    "No pulse": ruled_out().observe("Nursing note", 20, "survey", valueString="Awake. No pulse in the left foot."),
    "vomiting": ruled_out().observe("Nursing note", 20, "survey", valueString="No fever, vomiting"),
    "infiltrated": ruled_out().observe("Peripheral IV", 20, "survey", valueString="20 G left AC, infiltrated"),
    "rhythm: junctional": fainted().rhythm("junctional", 20),
}  # fmt: skip


@pytest.mark.parametrize("words", NOTABLE)
def test_only_the_pointed_answer_clears_it(words):
    assert_notable(NOTABLE[words], words)


@pytest.mark.parametrize(
    "patient",
    [
        fainted().ecg("Sinus rhythm. Nonspecific T wave abnormality.", YEAR),
        fainted().report("MRI knee", conclusion="Torn medial meniscus.", at=10 * DAY),
        fainted().report(ECHO, conclusion="Normal study.", at=YEAR),
        ruled_out().report("XR chest", conclusion="Right lower lobe pneumonia.", at=YEAR),
        ruled_out().measure("pulse", 112, 280),
        ruled_out().report(ECHO, conclusion="Mild TR. Ascending aorta 3.3 cm. No LVOT obstruction.", at=YEAR),
        ruled_out().add("CarePlan", created=before(YEAR), description="Physiotherapy for the knee"),
        ruled_out().add("AdverseEvent", date=before(40), subject={"reference": "Patient/other"}),
        ruled_out().add("Appointment", start=before(-9 * DAY), description="Dentist"),
        ruled_out().add("FamilyMemberHistory", date=before(100), condition=[{"code": {"text": "Diabetes"}}]),
        allergic(ruled_out(), "2015"),
        screened(ruled_out(), False),
        ruled_out().lab("Blood culture", "No growth", at=3 * DAY),
        fainted().give("saline", 170).give("saline flush", 120).give("saline flush", 70),
        fainted().perform("Triage: emergency center (procedure)", 190).lab("Acuity assessment Narrative", 3),
        ruled_out().measure("creatinine", 0.9, 150, note=noted("eGFR calculated by the 2021 equation")),
        ruled_out().prescribe("lisinopril", at=3 * DAY).prescribe("lisinopril", at=200 * DAY),
        ruled_out().observe(
            "Peripheral IV", 20, "survey", valueString="20 G right AC, flushes, no redness or swelling"
        ),
        ruled_out().observe("Nursing note", 20, "survey", valueString="Awake. Denies nausea, SOB or dizziness."),
        ruled_out().order("Cardiac monitoring", note=noted("Notify MD if HR over 120")),
        ruled_out().lab("loinc|2823-3", 6.8, "mmol/L", at=30 * HOUR).measure("potassium", 4.1, 100),
        ruled_out().lab("Potassium", "hemolyzed", at=170).measure("potassium", 4.1, 100),
        ruled_out().give("nitroglycerin", 180, ORAL),
        ruled_out().lab("loinc|72514-3", 5, at=150).lab("loinc|72514-3", 3, at=20),
        seen_before(ruled_out(), 9),
        ruled_out().order("XR chest", status="completed", note=noted("Chest pain x 2 days")),
        older_af().takes("warfarin").lab("loinc|6301-6", 2.4, "{INR}"),
        older_af().rhythm("AF with RVR", 195),
        fainted(ecg="Sinus rhythm. Nonspecific T wave abnormality. Axis 40.", ecg_reassuring=True),
    ],
)
def test_its_harmless_twin_costs_no_question(patient):
    assert goes_home(patient), said(patient)


@pytest.mark.parametrize(
    ("patient", "words"),
    [
        *((fainted().rhythm(text, 20), "pause") for text in ("asystole", "ventricular standstill", "6 second pause")),
        (ruled_out().report("CTA chest", conclusion="Acute bilateral pulmonary emboli.", at=5 * DAY), "emboli"),
        (ruled_out().report("XR chest", conclusion="Left pneumothorax.", at=310), "pneumothorax"),
        (older_af().rhythm("AF with RVR", 1), "rapid AF"),
        (older_af().ecg("Atrial flutter with 2:1 block", 3), "rapid AF"),
    ],
)
def test_no_answer_clears_it(patient, words):
    assert words in said(patient)
    assert not goes_home(patient, **GENERAL, findings_explained=True, embolism_not_suspected=True)


def test_a_pneumothorax_of_the_past_is_no_warning():
    patient = ruled_out().report("XR chest", conclusion="History of prior pneumothorax. No recurrent pneumothorax.")
    assert goes_home(patient, imaging_reassuring=True)


def test_the_referring_clinics_infarction_is_a_warning():
    assert ruled_out().ecg("Acute anterior STEMI", 300).assessed("chest-pain").warning


@pytest.mark.parametrize(
    ("patient", "question"),
    [
        (ruled_out().report("CT chest", conclusion="Ascending aorta measures 5.1 cm.", at=YEAR), "dissection"),
        (ruled_out().report("CT chest", conclusion="Aortic aneurysm, 5.4 cm.", at=50), "dissection"),
        (ruled_out().report("CTA chest", conclusion="Segmental pulmonary embolism.", at=YEAR), "embolism"),
        (ruled_out().measure("ddimer", 300, 150).perform("Cesarean section", 35 * DAY), "embolism"),
        (ruled_out().measure("pulse", 110, 170).give("enoxaparin", 160, ORAL).measure("ddimer", 300, 150), "embolism"),
    ],
)
def test_it_prompts_for_what_a_troponin_does_not_rule_out(patient, question):
    assert not goes_home(patient, findings_explained=True, imaging_reassuring=True)
    assert goes_home(patient, **{f"{question}_not_suspected": True}), said(patient)


def test_pain_that_returns_reopens_the_answer_on_it():
    patient = ruled_out(heart_history="highly_suspicious", family_history_cad=False, obesity=False)
    patient.answer("chest-pain", 100, ongoing_or_crescendo_pain=False)
    assert goes_home(patient)
    assert not goes_home(patient.give("nitroglycerin", 20, ORAL), findings_explained=True)


def test_a_sample_between_the_two_of_a_protocol_counts():
    assert not goes_home(ruled_out().measure("troponin", 11, 165, referenceRange=limit(14)))


@pytest.mark.parametrize(
    "patient",
    [
        ruled_out().diagnose("icd10|I20.0"),
        ruled_out(ongoing_or_crescendo_pain=True),
        ruled_out().ecg("ST depression in V4-V6, consider ischemia", 20),
        fainted(syncope_diagnosis="cardiac"),
        fainted().rhythm("asystole", 20),
    ],
)
def test_the_discharge_hook_speaks_for_a_patient_who_is_ill_now(patient):
    assert patient.outcome(LEAVING).assessments


@pytest.mark.parametrize(
    ("text", "speaks"), [("Right upper lobe mass.", True), ("Surgical clips in the axilla.", False)]
)
def test_at_discharge_a_film_speaks_for_a_finding_but_not_for_an_unknown_word(text, speaks):
    patient = ruled_out().report("XR chest", conclusion=text)
    assert not goes_home(patient)
    assert bool(patient.outcome(LEAVING).assessments) == speaks


def test_a_dose_that_blocks_is_named_once():
    assert said(ruled_out().give("furosemide", 100)) == "furosemide given in this visit"
