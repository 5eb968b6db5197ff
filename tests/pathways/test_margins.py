"""Dangers that stand only beside an entry: in work called off, a note on a drug, a planned bed, or bare numbers."""

import pytest

from pathways.assessment import Moment
from tests.pathways.test_going_home import LEAVING, fainted, older_af
from tests.pathways.test_quiet_dangers import ECHO, GENERAL, assert_notable, goes_home, noted, ruled_out, said
from tests.patients import DAY, NOW, ORAL, YEAR, before

EDITED = {"lastUpdated": before(30)}
PDF = [{"contentType": "application/pdf", "data": "JVBERg=="}]


def absent(code, text=None):
    return {"dataAbsentReason": {"coding": [{"code": code}], **({"text": text} if text else {})}}


def placed(patient, name, status="reserved", id="ed"):
    return patient.edit(id, meta=EDITED, location=[{"location": {"display": name}, "status": status}])


def bound_for(patient, disposition, id="ed"):
    return patient.edit(id, meta=EDITED, hospitalization={"dischargeDisposition": {"coding": [{"code": disposition}]}})


def moved(patient, status_of_the_first, second):
    first = {"location": {"display": "Room 3"}, "status": status_of_the_first}
    return patient.edit("ed", meta=EDITED, location=[first, {"location": {"display": second}, "status": "active"}])


def film_for(reason):
    return ruled_out().order("XR chest", status="completed", reasonCode=[{"text": reason}])


def attribute(name, value):
    return [{"extension": [{"valueString": name}, {"valueCodeableConcept": {"text": value}}]}]


def measured(patient, name, at, category="imaging", **values):
    parts = [
        {"code": {"text": label.replace("_", " ")}}
        | ({"valueString": value} if isinstance(value, str) else {"valueQuantity": {"value": value}})
        for label, value in values.items()
    ]
    return patient.observe(name, at, category, id="measured", component=parts)


NOTABLE = {
    "CTA chest was called off": ruled_out().order("CTA chest", status="revoked"),
    "CT head was called off": fainted().order("CT head", status="cancelled"),
    "D-dimer was called off": ruled_out().order("D-dimer", status="revoked"),
    "consult was called off": fainted().order("Cardiology consult", status="revoked"),
    "Lumbar puncture was": fainted().perform("Lumbar puncture", 40, status="not-done"),
    "Too dizzy": fainted().perform("Orthostatic vitals", 40, status="not-done", statusReason={"text": "Too dizzy"}),
    "BP 78/40": older_af().give("metoprolol", 40, ORAL, status="not-done", statusReason=[{"text": "BP 78/40"}]),
    "Wheezing": older_af().give("metoprolol", 40, ORAL, status="stopped", statusReason=[{"text": "Wheezing"}]),
    "Lip swelling": ruled_out().prescribe("ketorolac", status="stopped", statusReason={"text": "Lip swelling"}),
    "Taken 5 today": older_af().takes("verapamil", dateAsserted=before(150), note=noted("Taken 5 today")),
    "whole bottle": older_af().takes("atenolol", note=[{"text": "Took the whole bottle", "time": before(150)}]),
    "Passed out": fainted().observe("BP standing", 10, **absent("not-performed", "Passed out on standing")),
    "Chest pain again": ruled_out().measure("pulse", 80, 10, note=noted("Chest pain again")),
    "Ammonia: “over the": ruled_out().observe("Ammonia", 90, "laboratory", **absent("positive-infinity")),
    "bed planned: “5 East": placed(older_af(), "5 East 512-A"),
    "ED observation unit": placed(older_af(), "ED observation unit", "planned"),
    "moved to: “MICU": placed(older_af(), "MICU 4", "active"),
    "disposition: “other-hcf": bound_for(ruled_out(), "other-hcf"),
    "AVA 0.7": measured(fainted(), "TTE measurements", 200 * DAY, AVA=0.7),
    "Aortic root 5.6": measured(ruled_out(), "Bedside measurements", 30, Aortic_root=5.6),
    "Intermittent loss": measured(fainted(), "Remote check", 3 * DAY, "procedure", Capture="Intermittent loss"),
    "Slurred": fainted().observe("Speech", 300, "exam", valueString="Slurred"),
    "standstill": fainted().report("Zio XT", "Sinus rhythm", "Third-degree block, standstill 6 s", at=60 * DAY),
    "Brand X": fainted().report("Brand X", conclusion="Ventricular tachycardia.", at=YEAR),
    "atrial runs": fainted().report("Holter", conclusion="Many atrial runs.", at=40 * DAY, issued=before(DAY)),
    "which we cannot read": ruled_out().report("Nuclear stress test", at=5 * DAY, presentedForm=PDF),
    "aneurysm": ruled_out().observe("CT chest", YEAR, "imaging", valueString="Ascending aortic aneurysm, 5.4 cm."),
    "after retching": film_for("Pain after retching"),
    "Melena": fainted().give("ondansetron", 40, reasonReference=[{"reference": "Condition/gone", "display": "Melena"}]),
    "went black": older_af().diagnose("icd10|I48.0", evidence=[{"code": [{"text": "Right eye went black"}]}]),
    "“Severe”": ruled_out().diagnose("icd10|R07.9", severity={"text": "Severe"}),
    "5.9 cm": ruled_out().diagnose("Abnormal scan", YEAR, stage=[{"summary": {"text": "Ascending aorta 5.9 cm"}}]),
    "Observe overnight": fainted().perform("Orthostatic vitals", 40, followUp=[{"text": "Observe overnight"}]),
    "INR over 8": ruled_out().prescribe("warfarin", YEAR, status="on-hold", statusReason={"text": "INR over 8"}),
    "TdP": fainted().prescribe("ondansetron", status="cancelled", note=noted("TdP on the run sheet")),
    "Lips swollen": ruled_out().prescribe("acetaminophen", note=noted("Lips swollen")),
    "Took six": older_af().takes("atenolol", dateAsserted=before(150), dosage=[{"text": "Took six today"}]),
    "AUVI-Q taken": fainted().takes("AUVI-Q", "completed", dateAsserted=before(150), effectiveDateTime=before(230)),
    "Thrombus": older_af().perform("Electrical cardioversion", 5 * DAY, status="not-done", note=noted("Thrombus")),
    "Auer rods": ruled_out().measure("hemoglobin", 14, 150, interpretation=[{"text": "Smear has some Auer rods"}]),
    "Infrarenal aorta": fainted().observe(
        "Diameter", YEAR, "imaging", valueQuantity={"value": 68}, bodySite={"text": "Infrarenal aorta"}
    ),
    "no flow": ruled_out().report("Leg duplex", conclusion="Lumen distended, no flow.", at=2 * DAY),
    "Pathogenic": fainted().lab("Familial variant", "Pathogenic", at=200 * DAY),
    "Mycobacterium": ruled_out().lab("Sputum culture", "Mycobacterium", at=30 * DAY, issued=before(DAY)),
    "ESI 1": ruled_out().edit("ed", meta=EDITED, priority={"text": "ESI 1"}),
    "(the highest)": ruled_out().observe("Triage level", 190, "survey", valueInteger=1),
    "Resus 1": moved(ruled_out(), "completed", "Resus 1"),
    "hematemesis": film_for("Chest pain without relief and hematemesis"),
    "vomiting blood": film_for("Chest pain, no radiation, vomiting blood"),
    "with hemoptysis": film_for("r/o pneumonia with hemoptysis"),
    "call MD": ruled_out().prescribe("acetaminophen", note=noted("Anaphylaxis, call MD")),
    "Found on the floor": ruled_out().order("Cardiac monitoring", note=noted("Found on the floor. Notify MD if again")),
    "Taken twice": older_af().takes("verapamil", dateAsserted=before(150), note=noted("Taken twice this morning")),
    "Taken 10-12": older_af().takes("verapamil", dateAsserted=before(150), note=noted("Taken 10-12 today")),
    "not met 78/40": older_af().give("atenolol", 40, status="not-done", note=noted("Order parameters not met 78/40")),
    "Makes him tired": older_af().takes("atenolol", note=[{"text": "Makes him tired", "time": "2026-03-10"}]),
    "catheterization was": ruled_out().order("Cardiac catheterization", status="revoked"),
    "CT chest was": ruled_out().order("CT chest", status="revoked").perform("CT chest", 30, status="stopped"),
    "Fainted twice": ruled_out().prescribe("lisinopril", 3 * YEAR, meta=EDITED, note=noted("Fainted twice on it")),
    "Do not give": ruled_out().prescribe("acetaminophen", status="stopped", note=noted("Do not give again")),
    "CT abdomen was": ruled_out().order("CT abdomen", status="revoked").order("CT abdomen", status="draft"),
    "Longest pause 6": ruled_out().observe("Longest pause", 10, valueQuantity={"value": 6, "unit": "s"}),
    "Pause duration 6": fainted().observe("Pause duration", 10, "procedure", valueQuantity={"value": 6, "unit": "s"}),
    "Longest RR pause 6": measured(fainted(), "ECG", 10, "procedure", Longest_RR_pause=6, P_axis=40),
    "QT 0.55": measured(fainted(), "Measurements", 10, "procedure", QT=0.55),
    "Maximum rate 230": measured(fainted(), "Telemetry", 10, "procedure", Maximum_rate=230),
    "Too unstable": ruled_out().add("Procedure", status="not-done", meta=EDITED, note=noted("Too unstable")),
    "Auto accident": fainted().edit("ed", meta=EDITED, extension=attribute("Auto accident", "Yes")),
}  # fmt: skip


@pytest.mark.parametrize("words", NOTABLE)
def test_only_the_pointed_answer_clears_it(words):
    assert_notable(NOTABLE[words], words, dissection_not_suspected=True)


@pytest.mark.parametrize(
    "patient",
    [
        ruled_out().order("Urinalysis", status="revoked"),
        ruled_out().order("Troponin T, 6 hour", status="revoked", note=noted("No longer needed")),
        ruled_out().order("CTA chest", status="revoked", at=90 * DAY),
        ruled_out().order("CTA chest", status="entered-in-error"),
        ruled_out().order("CTA chest", status="revoked", subject={"reference": "Patient/other"}),
        fainted().order("CT head", status="revoked").report("CT head", conclusion="No acute abnormality.", at=30),
        ruled_out().give("ceftriaxone", 40, status="not-done", statusReason=[{"text": "Patient refused"}]),
        older_af().takes("atenolol", dateAsserted=before(150), note=noted("No missed doses. Last dose today 07:30")),
        older_af().takes("atenolol", note=noted("Makes him tired")),
        ruled_out().prescribe("acetaminophen", note=noted("Maximum 4 g from all sources")),
        fainted().observe("BP standing", 10, **absent("not-performed", "Not Performed")),
        placed(older_af(), "ED Room 12"),
        placed(older_af(), "Green 7", "active"),
        placed(older_af(), "MICU 4", "completed"),
        bound_for(ruled_out(), "home"),
        bound_for(ruled_out().encounter(start=YEAR, end=YEAR - 60, id="old"), "rehab", "old"),
        measured(ruled_out(), "DXA", 200 * DAY, T_score=-1.2),
        measured(ruled_out(), "ECG measurements", 150, "procedure", Ventricular_rate=72, P_axis=40),
        measured(fainted(), "TTE measurements", YEAR, AVA=3.1).report(
            ECHO, conclusion="Normal study.", at=YEAR, result=[{"reference": "Observation/measured"}]
        ),
        fainted().report("CT head", conclusion="Old lacunar infarct.", at=YEAR),
        ruled_out().report("ECG", at=5 * DAY, presentedForm=PDF),
        fainted().observe("Speech", 300, "exam", valueString="Normal"),
        film_for("Chest pain, r/o pneumothorax"),
        ruled_out().give("acetaminophen", 190, ORAL, reasonCode=[{"text": "Mild pain (1-3)"}]),
        ruled_out().takes("atenolol", dateAsserted=before(150), reasonCode=[{"text": "Essential tremor"}]),
        ruled_out().diagnose("icd10|R07.9", severity={"text": "Mild"}, onsetString="2 hours ago, brief"),
        ruled_out().diagnose("Murmur", YEAR, note=noted("No aortic stenosis on echo")),
        ruled_out().takes("ibuprofen", "completed", dateAsserted=before(150), effectiveDateTime=before(230)),
        ruled_out().lab("Gene panel", "No pathogenic variant", at=200 * DAY),
        ruled_out().measure("hemoglobin", 14, 150, interpretation=[{"text": "Normal"}]),
        ruled_out().edit("ed", priority={"text": "ESI 2 - Emergent"}, extension=[{"valueString": "General Hospital"}]),
        ruled_out().observe("Triage level", 190, "survey", valueString="3 (scale 1-5)"),
        placed(older_af(), "Resus 2", "active"),
        moved(ruled_out(), "active", "Mercy Emergency and Trauma Center"),
        ruled_out().edit("ed", extension=attribute("Accident Related Visit", "No"), priority={"text": "Non-immediate"}),
        ruled_out().edit("ed", extension=[{"valueString": 5}], location={"location": {"display": "Room 3"}}),
        bound_for(ruled_out(), "01"),
        placed(ruled_out().encounter(id="theirs", subject={"reference": "Patient/other"}), "5 East", id="theirs"),
        ruled_out().observe("SpO2 while ambulating", 10, valueQuantity={"value": 97, "unit": "%"}),
        ruled_out().observe("Emesis", 10, valueQuantity={"value": 0, "unit": "mL"}),
        ruled_out().takes("atenolol", "stopped", dateAsserted=before(150), effectiveDateTime=before(230)),
        ruled_out().diagnose("Abnormal scan", YEAR, "resolved", note=noted("Thrombus in the left ventricle")),
        ruled_out().measure("hemoglobin", 14, interpretation=[{"text": "Normal (applies to non-numeric results)"}]),
        ruled_out().lab("Stool culture", "Enteric pathogenic organisms", at=5 * YEAR),
        ruled_out().lab("Gene panel", "Negative for pathogenic variants", at=200 * DAY),
        ruled_out().prescribe("lisinopril", YEAR, statusReason="Reordered", reasonReference={"display": "Cough"}),
        ruled_out().prescribe("lisinopril", 3 * YEAR, status="stopped", meta=EDITED, note=noted("Cough")),
        ruled_out().takes("lisinopril", note=[{"text": "Cough", "time": "03/01/2025"}]),
        ruled_out().order("CT head", status="revoked", authoredOn="03/01/2019"),
    ],
)
def test_the_everyday_kind_costs_no_question(patient):
    assert goes_home(patient), said(patient)


@pytest.mark.parametrize("code", ["negative-infinity", "positive-infinity"])
def test_a_limited_result_that_is_off_the_scale_is_cleared_by_no_answer(code):
    patient = older_af().observe("loinc|19123-9", 90, "laboratory", **absent(code))
    assert "the measuring range" in said(patient)
    assert not goes_home(patient, findings_explained=True, **GENERAL)


def test_the_disposition_of_a_finished_visit_is_not_read_in_hindsight():
    patient = bound_for(ruled_out(), "other-hcf").edit("ed", status="finished")
    assert goes_home(patient.edit("ed", period={"start": before(200), "end": before(-120)})), said(patient)


def test_the_discharge_hook_speaks_for_a_consultants_note():
    patient = fainted().order("Cardiology consult", status="completed", note=noted("Keep overnight."))
    assert patient.outcome(LEAVING).assessments


def test_a_comment_on_a_key_image_is_read_with_the_report():
    media = [{"comment": "Right pneumothorax, 3.5 cm"}]
    patient = ruled_out().report("XR chest", status="partial", media=media)
    assert "pneumothorax" in said(patient) and not goes_home(patient, findings_explained=True, **GENERAL)


def test_a_legal_hold_on_the_patient_is_seen():
    patient = ruled_out()
    patient.resources[0]["extension"] = [{"valueCodeableConcept": {"text": "Involuntary hold"}}]
    assert "Involuntary hold" in said(patient) and not goes_home(patient, **GENERAL)


@pytest.mark.parametrize("make", [ruled_out, fainted, older_af])
def test_signing_our_own_drafts_raises_no_question(make):
    patient = make()
    suggestions = [suggestion for card in patient.cards() for suggestion in card.get("suggestions", ())]
    drafts = [action["resource"] for suggestion in suggestions for action in suggestion["actions"]]
    assert any("reasonCode" in draft for draft in drafts)
    for draft in [draft for draft in drafts if "reasonCode" in draft]:
        patient.add(draft["resourceType"], **draft | {"status": "active", "intent": "order", "authoredOn": before(1)})
    assert goes_home(patient), said(patient)


def test_a_comment_on_a_key_image_is_no_report():
    assert not goes_home(ruled_out().report("CTA chest", media=[{"comment": "Unremarkable"}]), **GENERAL)


@pytest.mark.parametrize(
    "patient",
    [
        ruled_out().takes("atenolol", note=[{"text": "Overdose", "time": before(-30 * DAY)}]),
        fainted().report("Holter", conclusion="Many atrial runs.", at=5 * DAY, issued=before(-9 * DAY)),
        measured(fainted(), "TTE measurements", 5 * DAY, AVA=0.7).edit("measured", issued=before(-9 * DAY)),
    ],
)
def test_what_was_written_later_is_unseen_in_hindsight_alone(patient):
    assert not goes_home(patient)
    assert patient.outcome(Moment(NOW.timestamp(), in_hindsight=True)).assessments[0].discharge


def answered_as_the_page_does(patient):
    shown = {finding.cited_as for assessment in patient.outcome().assessments for finding in assessment.findings}
    covers = [{"url": "urn:cardiac-cds:covers", "valueString": name} for name in shown]
    patient.answer("chest-pain", at=1, fields={"extension": covers}, findings_explained=True)
    assert shown and goes_home(patient)
    return patient


def test_an_answer_does_not_cover_a_reason_that_was_changed():
    patient = film_for("Sore knee")
    order = patient.last
    answered_as_the_page_does(patient)
    order["reasonCode"] = [{"text": "Tearing pain"}]
    assert not goes_home(patient)


def test_an_answer_does_not_cover_a_measurement_that_joins_a_study():
    patient = answered_as_the_page_does(measured(ruled_out(), "TTE measurements", 30, LVIDd=4.6))
    patient.find("measured")["component"].append({"code": {"text": "AVA"}, "valueQuantity": {"value": 0.6}})
    assert not goes_home(patient)


def test_an_answer_does_not_cover_a_result_that_joins_those_with_no_range():
    patient = answered_as_the_page_does(ruled_out().lab("Ammonia", 30, "umol/L", at=30))
    assert not goes_home(patient.lab("Salicylate", 90, "mg/dL", at=60))


def test_an_answer_outlasts_a_change_that_leaves_the_words_as_they_were():
    patient = answered_as_the_page_does(placed(ruled_out(), "5 East"))
    assert goes_home(patient.edit("ed", meta={"lastUpdated": before(0)}))


@pytest.mark.parametrize(
    ("name", "value", "unit"), [("SpO2 while ambulating", 86, "%"), ("Walking pulse", 158, "/min")]
)
def test_a_vital_sign_on_a_walk_is_held_to_its_limits(name, value, unit):
    patient = ruled_out().observe(name, 2, valueQuantity={"value": value, "unit": unit})
    assert str(value) in said(patient) and not goes_home(patient, findings_explained=True, **GENERAL)
