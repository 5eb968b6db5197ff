"""Dangers that stand only beside an entry: in work called off, a note on a drug, a planned bed, or bare numbers."""

import pytest

from tests.pathways.test_going_home import LEAVING, fainted, older_af
from tests.pathways.test_quiet_dangers import ECHO, GENERAL, goes_home, noted, ruled_out, said
from tests.patients import DAY, ORAL, YEAR, before

EDITED = {"lastUpdated": before(30)}
PDF = [{"contentType": "application/pdf", "data": "JVBERg=="}]


def absent(code, text=None):
    return {"dataAbsentReason": {"coding": [{"code": code}], **({"text": text} if text else {})}}


def placed(patient, name, status="reserved", id="ed"):
    return patient.edit(id, meta=EDITED, location=[{"location": {"display": name}, "status": status}])


def bound_for(patient, disposition, id="ed"):
    return patient.edit(id, meta=EDITED, hospitalization={"dischargeDisposition": {"coding": [{"code": disposition}]}})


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
}  # fmt: skip


@pytest.mark.parametrize("words", NOTABLE)
def test_only_the_pointed_answer_clears_it(words):
    patient = NOTABLE[words]
    assert words in said(patient)
    assert not goes_home(patient, **GENERAL)
    answers = {"findings_explained": True, "heart_disease_history": False, "dissection_not_suspected": True}
    assert goes_home(patient, **answers), said(patient)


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
