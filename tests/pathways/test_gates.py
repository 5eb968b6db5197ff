"""Each gate, on both sides of each limit, starting from a patient who may go home."""

import pytest

from pathways.options import Thresholds
from tests.patients import DAY, HOUR, ORAL, YEAR, before, coded, flag, limit, with_af

RADIOGRAPH, NORMAL = "loinc|36643-5", "sct|17621005"
IMAGING, LABORATORY = [coded("sct|363679005")], [coded("sct|108252007")]
FOR_THAT_ORDER = [{"reference": "ServiceRequest/o"}]
ED, ANOTHER = {"reference": "Encounter/ed"}, {"identifier": {"value": "2"}}
ITS_OWN, MORE_THAN_CODED = [{"value": "1"}], coded("icd10|R00.2") | {"text": "Palpitations, syncope, bruising"}
UNTIMED, JUST_EDITED = {"effectiveDateTime": None, "encounter": ED}, {"lastUpdated": before(2)}
JUST_STOPPED = {"start": before(150), "end": before(30)}

BLOCKED = {
    "incomplete-chart": [
        lambda p: p.edit("pat", link=[{"type": "replaced-by", "other": {"reference": "Patient/merged"}}]),
        lambda p: p.add("Condition", code=7),
        lambda p: p.observe("loinc|85354-9", component=[{"code": coded("local|1"), "valueString": "70"}]),
        lambda p: p.failed("Procedure"),
        lambda p: p.failed("Medication"),
        lambda p: p.not_supplied("Condition").rhythm("afib"),
        lambda p: p.measure("potassium", 4.2, unit=""),
        lambda p: p.measure("pulse", "fast"),
        lambda p: p.measure("pulse", 70, valueQuantity=[130]),
        lambda p: p.measure("temperature", 37, unit="[degF]"),
        lambda p: p.measure("flow", 2, unit=""),
        lambda p: p.measure("pulse", 70, effectiveDateTime="this morning"),
        lambda p: p.measure("pulse", 70, code="8867-4"),
        lambda p: p.observe("loinc|2345-7", category="laboratory", valueString="640", interpretation="HH"),
        lambda p: p.diagnose("x", at=9 * YEAR, code=["I45.6"]),
        lambda p: p.add("Observaton"),
        lambda p: p.measure("hemoglobin", 17.5, at=20 * DAY, unit=""),
        lambda p: p.edit("pat", birthDate=None).perform("sct|180325003", YEAR),
        lambda p: p.edit("pat", birthDate="2008"),
        lambda p: p.answer(chest_radiograph="hazy"),
    ],
    "stale-vitals": [
        lambda p: p.drop("temperature"),
        lambda p: p.drop("breaths"),
        lambda p: p.encounter(start=300).drop("saturation").measure("saturation", 98, at=241),
        lambda p: p.drop("systolic").measure("systolic", 146, effectiveDateTime=before(0)[:10]),
    ],
    "heart-rate": [
        lambda p: p.observe("Pulse", valueQuantity={"value": 120}),
        lambda p: p.measure("pulse", 45, 9).measure("pulse", 70, subject=ANOTHER).edit("pat", identifier=ITS_OWN),
        lambda p: p.measure("pulse", 100),
        lambda p: p.measure("pulse", 49),
        lambda p: p.measure("pulse", 101, at=21),
        lambda p: p.measure("pulse", 120, at=50).measure("pulse", 80, at=49),
        lambda p: p.measure("pulse", 104, at=20),
    ],
    "blood-pressure": [
        lambda p: p.measure("systolic", 75, at=203),
        lambda p: p.observe("loinc|85354-9", component=[{"code": coded("Systolic"), "valueInteger": 95}]),
        lambda p: p.measure("systolic", 99),
        lambda p: p.measure("systolic", 201),
        lambda p: p.measure("systolic", 89, at=100),
        lambda p: p.answer(systolic_bp=84),
        lambda p: p.observe("loinc|85354-9", valueString="96/60"),
    ],
    "oxygen": [
        lambda p: p.observe("O2 Flow Rate (L/min)", valueQuantity={"value": 4, "unit": "L/min"}),
        lambda p: p.order("Nasal cannula oxygen"),
        lambda p: p.measure("flow", 4, at=100).measure("flow", 0, at=2),
        lambda p: p.measure("saturation", 92),
        lambda p: p.measure("flow", 2, at=150),
        lambda p: p.measure("fio2", 28),
        lambda p: p.perform("sct|57485005", 100, status="in-progress"),
        lambda p: p.order("sct|57485005"),
        lambda p: p.observe("loinc|107117-4", valueCodeableConcept=coded("sct|336623009")),
        lambda p: p.diagnose("icd10|Z99.81", at=YEAR),
        lambda p: p.answer(supplemental_oxygen=True),
        lambda p: p.measure("saturation", 91).answer(spo2_percent=98),
    ],
    "breathing": [lambda p: p.measure("breaths", 23), lambda p: p.measure("breaths", 9)],
    "temperature": [
        lambda p: p.measure("temperature", 39.4, at=230),
        lambda p: p.measure("temperature", 100.4, unit="[degF]"),
        lambda p: p.measure("temperature", 35.4),
        lambda p: p.measure("temperature", 38.5, at=100).measure("temperature", 37),
    ],
    "troponin": [
        lambda p: p.answer("chest-pain", troponin_ratio=5),
        lambda p: p.measure("troponin", 29, referenceRange=[{"text": "Indeterminate"} | limit(52)[0], *limit(14)]),
        lambda p: p.report("loinc|67151-1", category=LABORATORY, contained=[with_af().measure("troponin", 900).last]),
        lambda p: p.measure("troponin", 15),
        lambda p: p.measure("troponin", "<40"),
        lambda p: p.measure("troponin", 11, referenceRange=limit(19) + limit(9)),
        lambda p: p.measure("troponin", 8, interpretation=[flag("H")]),
        lambda p: p.measure("troponin", 6, at=170).measure("troponin", 11),
        lambda p: p.measure("troponin", 13, at=170).measure("troponin", "<6"),
        lambda p: p.measure("troponin", 60, at=20 * HOUR).measure("troponin", 6),
        lambda p: p.measure("troponin_i", 0.05, referenceRange=[{"text": "0.00-0.04"}]),
        lambda p: p.observe("POC Troponin", category="laboratory", valueQuantity={"value": 0.3, "unit": "ng/mL"}),
        lambda p: p.measure("troponin", 1, valueQuantity=None, valueCodeableConcept=coded("Positive")),
    ],
    "abnormal-result": [
        lambda p: p.observe("POC Potassium Level", category="laboratory", valueString="6.4 mmol/L"),
        lambda p: p.measure("potassium", 7, **UNTIMED).measure("potassium", 4),
        lambda p: p.measure("lvef", 20),
        *(
            lambda p, name=name, value=value: p.measure(name, value)
            for name, value in [
                ("hemoglobin", 9.9), ("creatinine", 2.1), ("potassium", 2.9), ("potassium", 5.6), ("sodium", 129),
                ("sodium", 151), ("inr", 5.1), ("lactate", 2.1), ("bnp", 501), ("bnp", ">100"), ("ntprobnp", 1801),
                ("ddimer", 501),
            ]
        ),
        lambda p: p.measure("hemoglobin", 16.4, at=300 * DAY),
        lambda p: p.measure("hemoglobin", 12.3),
        lambda p: p.measure("creatinine", 0.6, at=30 * DAY),
        lambda p: p.measure("ddimer", 300, unit="ng/mL DDU"),
        lambda p: p.measure("potassium", 4.1).measure("potassium", 6.6, effectiveDateTime=before(0)[:10]),
        lambda p: p.measure("potassium", 6.6, issued=before(-2)),
        lambda p: p.observe("Potassium", category="laboratory", valueQuantity={"value": 6.8, "unit": "mEq/L"}),
        lambda p: p.observe("local|GLU", category="laboratory", valueString="31", interpretation=[flag("LL")]),
        lambda p: p.report(RADIOGRAPH, "sct|19242006"),
        lambda p: p.answer(chest_radiograph="acute"),
        lambda p: p.answer(hemoglobin_g_dl=8.5),
        lambda p: p.measure("hemoglobin", 8).answer(hemoglobin_g_dl=14.0),
    ],
    "rhythm": [
        lambda p: p.answer("chest-pain", heart_ecg="significant_st_deviation"),
        lambda p: p.rhythm("WPW", at=60 * DAY),
        lambda p: p.observe("loinc|8601-7", 200 * DAY, valueCodeableConcept=coded("sct|74390002")),
        lambda p: p.encounter(start=200 * DAY, end=199 * DAY, id="earlier", reasonCode=[coded("icd10|I45.6")]),
        lambda p: p.diagnose("WPW s/p ablation", at=YEAR),
        lambda p: p.answer("chest-pain", st_elevation=True),
        lambda p: p.diagnose("icd10|I45.6", at=20 * YEAR, status="resolved"),
        lambda p: p.diagnose("icd10|I44.2"),
        lambda p: p.rhythm("VT", at=100),
        lambda p: p.measure("qtc", 500, at=150).measure("qtc", 440),
        lambda p: p.answer(qtc_ms=520, at=30).observe("loinc|11524-6", valueString="See tracing."),
        lambda p: p.report("loinc|11524-6", "sct|164931005", category=None),
    ],
    "other-diagnosis": [
        lambda p: p.edit("ed", reasonCode=[coded("icd10|R00.2") | {"text": "Palpitations, head injury"}]),
        lambda p: p.diagnose(MORE_THAN_CODED).answer(no_other_illness=True),
        lambda p: p.encounter("FLD", start=230, end=201, id="ambulance", reasonCode=[coded("Syncope")]),
        lambda p: p.encounter("IMP", start=12 * DAY, end=10 * DAY, id="stay", reasonCode=[coded("icd10|I21.4")]),
        lambda p: p.report("CT chest", "sct|59282003", at=10 * DAY),
        lambda p: p.edit("ed", reasonReference=[{"reference": "Observation/x", "display": "Syncope"}]),
        lambda p: p.edit("ed", identifier=[{"value": "2"}]).diagnose("icd10|I71.00", None, encounter=ANOTHER),
        lambda p: p.answer(no_other_illness=True, at=30).diagnose("icd10|K35.80", None, encounter=ED, meta=JUST_EDITED),
        lambda p: p.observe("loinc|2106-3", 14 * DAY, valueString="Positive").edit("pat", gender="female"),
        lambda p: p.observe("Serum hCG", valueQuantity={"value": 25000}).edit("pat", gender="female"),
        lambda p: p.observe("local|CT", category="imaging", valueCodeableConcept=coded("sct|59282003")),
        lambda p: p.diagnose("icd10|Z95.811", YEAR),
        lambda p: p.diagnose("icd10|S72.001A"),
        lambda p: p.diagnose("local|4711"),
        lambda p: p.diagnose("x", code=None),
        lambda p: p.diagnose("icd9|V62.84"),
        lambda p: p.diagnose("icd10|K35.80", at=23 * HOUR + 200),
        lambda p: p.diagnose("icd10|K35.80", at=None, encounter={"reference": "Encounter/ed"}),
        lambda p: p.diagnose({"coding": coded("sct|44054006")["coding"] + coded("icd10|E11.10")["coding"]}),
        lambda p: p.complains("Palpitations, fall"),
        lambda p: p.edit("ed", reasonCode=[coded("Overdose")]),
        lambda p: p.edit("ed", reasonReference=[{"reference": "Condition/never-sent"}]),
        lambda p: p.diagnose("icd10|K85.90", YEAR, id="x").edit("ed", reasonReference=[{"reference": "Condition/x"}]),
        lambda p: p.rhythm("junctional escape", at=30),
        lambda p: p.report("CT abdomen", "sct|74400008"),
        lambda p: p.diagnose("icd10|I63.9", at=None, onsetDateTime="2026"),
        lambda p: p.answer(no_other_illness=True, at=30).diagnose("icd10|S72.001A", at=10, onsetDateTime=before(DAY)),
        lambda p: p.answer(no_clinical_heart_failure=False),
    ],
    "work-pending": [
        lambda p: p.answer(workup_reviewed=True, at=30).report("CT head", meta=JUST_EDITED),
        lambda p: p.report("loinc|67151-1", category=LABORATORY).answer(workup_reviewed=True),
        lambda p: p.order("Troponin", status="completed").answer(workup_reviewed=True),
        lambda p: p.order("Troponin", 180, occurrenceDateTime=before(-30)).measure("troponin", 5, 170),
        lambda p: p.order("Troponin", 180, occurrenceTiming={"repeat": {"count": 2}}).measure("troponin", 5, 170),
        lambda p: p.order("Troponin", 205),
        lambda p: p.report("Blood count", category=LABORATORY, result=[{"reference": "Observation/never-sent"}]),
        lambda p: p.report("Blood culture", category=LABORATORY, status="preliminary"),
        lambda p: p.observe("TSH", category="laboratory", valueString="Pending"),
        lambda p: p.observe("CT chest", category="imaging", valueString="Saddle embolus, see images."),
        lambda p: p.order("sct|180325003"),
        lambda p: p.measure("potassium", 6.6, at=30, issued=before(-30)),
        lambda p: p.measure("potassium", 0, valueQuantity=None),
        lambda p: p.observe("local|CULT", category="laboratory", status="registered"),
        lambda p: p.order("Something", category=IMAGING),
        lambda p: p.order("CT head"),
        lambda p: p.order("Cardiology consult"),
        lambda p: p.order("loinc|718-7", at=30),
        lambda p: p.report(RADIOGRAPH),
        lambda p: p.report(RADIOGRAPH, NORMAL, status="partial"),
        lambda p: p.answer(workup_reviewed=True, at=30).order("CT head", at=10),
        lambda p: p.answer(workup_reviewed=True, at=30).report(RADIOGRAPH, issued=before(10)),
        lambda p: p.order("loinc|67151-1").answer(workup_reviewed=True),
        lambda p: p.order("loinc|67151-1", 180).order("loinc|67151-1", 180).measure("troponin", 5, 170),
    ],
    "active-treatment": [
        lambda p: p.give("tenecteplase", 90),
        lambda p: p.order("sct|232717009", at=3 * DAY, priority="urgent"),
        lambda p: p.order("cpt|92928"),
        lambda p: p.prescribe("diltiazem infusion", 120),
        lambda p: p.prescribe("furosemide IV").give("acetaminophen", 30, route=ORAL),
        lambda p: p.give("epinephrine", 150),
        lambda p: p.perform("sct|89666000", 150),
        lambda p: p.perform("Transfusion", 100, status="in-progress"),
        lambda p: p.give("diltiazem", 0, effectiveDateTime=None, context=ED),
        lambda p: p.encounter("IMP", start=5, id="ward", status="planned"),
        lambda p: p.give("sodium chloride", 150, status="in-progress"),
        lambda p: p.give("furosemide", 180),
        lambda p: p.give("metoprolol", 59),
        lambda p: p.give("metoprolol", 59, route=None),
        lambda p: p.give("diltiazem", 0, effectiveDateTime=None, effectivePeriod=JUST_STOPPED),
        lambda p: p.give("propofol", 40),
        lambda p: p.perform("sct|180325003", 59),
        lambda p: p.prescribe("furosemide", dosageInstruction=[{"route": coded("sct|47625008")}]),
        lambda p: p.order("Admit to telemetry"),
        lambda p: p.encounter("IMP", start=30 * DAY, id="ward"),
        lambda p: p.encounter("EMER", start=30, id="stay").edit("ed", partOf={"reference": "Encounter/stay"}),
    ],
    "recent-procedure": [
        lambda p: p.encounter(start=2 * DAY, id="left-open"),
        lambda p: p.perform("sct|18286008", 59 * DAY),
        lambda p: p.perform("sct|232717009", 59 * DAY),
        lambda p: p.perform("cpt|92928", 29 * DAY),
        lambda p: p.perform("cpt|33249", 29 * DAY),
        lambda p: p.encounter(start=75 * HOUR, end=71 * HOUR, id="earlier"),
        lambda p: p.encounter("IMP", start=9 * DAY, end=DAY, id="earlier"),
    ],
    "qt-drug": [
        lambda p: p.takes("sotalol").measure("potassium", 4.4),
        lambda p: p.takes("Tikosyn").measure("potassium", 3.9).measure("qtc", 440),
        lambda p: p.takes("sotalol", status="unknown", at=30 * DAY),
        lambda p: p.takes(None, medicationReference={"reference": "Medication/never-sent"}),
        lambda p: p.prescribe("sotalol"),
        lambda p: p.answer(sotalol=True),
        lambda p: p.takes("sotalol").answer(sotalol=False),
    ],
    "anticoagulation": [
        lambda p: p.diagnose("icd10|I05.0", YEAR).perform("cpt|33340", YEAR),
        lambda p: p.answer("chest-pain", hypertension=True, diabetes=True),
        lambda p: p.perform("sct|180325003", 100).takes("apixaban", status="on-hold", at=30),
        lambda p: p.perform("sct|180325003", 100).prescribe("apixaban", 3 * YEAR).takes("apixaban", "stopped", 30),
        lambda p: p.perform("sct|180325003", 100).diagnose("icd10|Z79.01", 9 * YEAR).takes("warfarin", "stopped"),
        lambda p: p.diagnose("icd10|I10", YEAR).diagnose("icd10|E11.9", YEAR),
        lambda p: p.diagnose("icd10|I05.0", YEAR),
        lambda p: p.diagnose("icd10|I42.1", YEAR, verification="provisional"),
        lambda p: p.perform("sct|180325003", 27 * DAY),
        lambda p: p.perform("sct|180325003", 100).give("heparin", 110).prescribe("enoxaparin", 110),
        lambda p: p.perform("sct|180325003", 100).not_supplied("MedicationStatement", "MedicationRequest"),
        lambda p: p.perform("sct|180325003", 100).takes("apixaban", status="unknown", at=60 * DAY),
        lambda p: p.perform("sct|180325003", 100).prescribe("apixaban", status="draft"),
        lambda p: p.perform("sct|180325003", 100).prescribe("apixaban", doNotPerform=True),
        lambda p: p.perform("sct|180325003", 100).prescribe("apixaban", intent="proposal"),
        lambda p: p.perform("sct|180325003", 100).takes("apixaban", status="not-taken", at=30),
        lambda p: p.answer(anticoagulation_addressed=True, at=150).perform("sct|180325003", 100),
    ],
    "other-pathway": [lambda p: p.diagnose("icd10|R07.9"), lambda p: p.diagnose("sct|410429000")],
    "confirmation": [
        lambda p: p.answer(workup_reviewed=False),
        lambda p: p.answer("chest-pain", ongoing_or_crescendo_pain=True),
        lambda p: p.answer(ecg_reassuring=False),
        lambda p: p.answer("chest-pain", no_other_illness=False),
        lambda p: p.report("loinc|11524-6", category=None, conclusion="*** ACUTE MI / STEMI ***"),
        lambda p: p.observe("loinc|8601-7", valueString="Complete heart block with junctional escape"),
    ],
}  # fmt: skip

PASSED = [
    *(
        lambda p, name=name, value=value: p.measure(name, value)
        for name, value in [
            ("pulse", 99), ("pulse", 50), ("systolic", 100), ("systolic", 200), ("saturation", 93), ("breaths", 22),
            ("breaths", 10), ("temperature", 37.9), ("temperature", 35.5), ("flow", 0), ("fio2", 21), ("troponin", 14),
            ("potassium", 3), ("potassium", 5.5), ("sodium", 130), ("sodium", 150), ("inr", 5), ("lactate", 2),
            ("ntprobnp", 1800), ("ddimer", 500), ("qtc", 499), ("hemoglobin", 12.5),
        ]
    ),
    lambda p: p.measure("systolic", 90, at=100),
    lambda p: p.measure("pulse", 120, at=51).measure("pulse", 80, at=50),
    lambda p: p.measure("pulse", "fast", at=100),
    lambda p: p.measure("pulse", 0, valueQuantity=None),
    lambda p: p.measure("pulse", 170, at=-6),
    lambda p: p.measure("pulse", 170, status="entered-in-error"),
    lambda p: p.measure("pulse", 170, status="cancelled"),
    lambda p: p.measure("pulse", 170, subject={"reference": "Patient/other"}),
    lambda p: p.measure("pulse", 170, at=DAY),
    lambda p: p.measure("pulse", 70, at=40 * DAY, code=7),
    lambda p: p.measure("flow", 2, at=150).measure("flow", 0, at=60),
    lambda p: p.measure("troponin", "<6", at=170).measure("troponin", "<6"),
    lambda p: p.measure("troponin", 6, at=170).measure("troponin", 10.9),
    lambda p: p.measure("troponin", 30, referenceRange=limit(0.034, "ng/mL")),
    lambda p: p.measure("troponin", 90, at=30 * HOUR),
    lambda p: p.measure("potassium", 6.8, at=170, interpretation=[flag("HH")]).measure("potassium", 4.2),
    lambda p: p.measure("potassium", 0, at=170, valueQuantity=None).measure("potassium", 4.2),
    lambda p: p.measure("hemoglobin", 17, at=370 * DAY),
    lambda p: p.measure("ddimer", 0, valueQuantity=None, valueString="Negative"),
    lambda p: p.observe("loinc|2345-7", category="laboratory", valueQuantity="five"),
    lambda p: p.diagnose("icd10|I10").diagnose("icd10|Z79.82").complains("Palpitations, Transfer"),
    lambda p: p.diagnose("icd10|I26.99", verification="refuted"),
    lambda p: p.diagnose("icd10|I26.99", verification="entered-in-error"),
    lambda p: p.diagnose("icd10|I26.99", at=32 * DAY),
    lambda p: p.diagnose("icd10|K35.80", at=None),
    lambda p: p.diagnose("icd10|K35.80", onsetDateTime="1999", abatementDateTime="1999"),
    lambda p: p.diagnose("icd10|S93.401A").answer(no_other_illness=True),
    lambda p: p.rhythm("Atrial fibrillation").rhythm("Normal sinus rhythm", at=30),
    lambda p: p.observe("loinc|11524-6", valueString="AF at 120. Axis is leftward, as before."),
    lambda p: p.report(RADIOGRAPH, NORMAL).order(RADIOGRAPH, at=120),
    lambda p: p.report(RADIOGRAPH).order("CT head").answer(workup_reviewed=True),
    lambda p: p.order("Panel", category=LABORATORY, id="o").measure("sodium", 140, basedOn=FOR_THAT_ORDER),
    lambda p: p.order("loinc|718-7", at=175),
    lambda p: p.order("Regular diet").order("Transfer to discharge lounge").order("Tropicamide drops"),
    lambda p: p.order("sct|57485005", asNeededBoolean=True),
    lambda p: p.order("Echocardiogram", occurrenceDateTime=before(-14 * DAY)),
    lambda p: p.order("Troponin", 165).measure("troponin", 5, 170),
    lambda p: p.observe("loinc|8601-7", valueString="Atrial fibrillation, axis as before"),
    lambda p: p.order("ECG", 180).measure("qtc", 420, 170),
    lambda p: p.give("furosemide 20 mg oral tablet", 30, route=None),
    lambda p: p.observe("Hemoglobin", category="laboratory", valueString="Negative"),
    lambda p: p.observe("Troponin interpretation", category="laboratory", valueString="See comment"),
    lambda p: p.diagnose("icd10|J18.9", YEAR, onsetDateTime="03/04/2019"),
    lambda p: p.diagnose(coded("icd10|Z87.01") | {"text": "Pneumonia, history of"}),
    lambda p: p.encounter("IMP", start=2 * YEAR, id="forgotten"),
    lambda p: p.observe("loinc|8601-7", valueString="No ischemia").answer(ecg_reassuring=True),
    lambda p: p.perform("sct|180325003", 100).takes("warfarin", "stopped", 30).takes("apixaban", at=31),
    *(lambda p, status=status: p.order("CT head", status=status) for status in ("completed", "revoked", "draft")),
    lambda p: p.order("CT head", doNotPerform=True),
    lambda p: p.order("CT head", intent="proposal"),
    lambda p: p.give("diltiazem", 61).give("metoprolol", 10, route=ORAL).give("furosemide", 100, route=ORAL),
    lambda p: p.give("diltiazem", 10, status="not-done"),
    lambda p: p.perform("sct|18286008", 61 * DAY).perform("cpt|92928", 31 * DAY),
    lambda p: p.perform("sct|18286008", DAY, status="not-done"),
    lambda p: p.perform("sct|18286008", DAY, status="preparation"),
    lambda p: p.encounter(start=80 * HOUR, end=73 * HOUR, id="earlier").encounter("AMB", DAY, DAY - 30, id="clinic"),
    lambda p: p.encounter("IMP", start=-20 * DAY, id="ward", status="planned"),
    lambda p: p.encounter("IMP", start=10, id="ward", status="cancelled"),
    lambda p: p.takes("sotalol").measure("potassium", 4.0).answer(qtc_ms=450),
    lambda p: p.takes("sotalol", status="stopped").takes("dofetilide", status="completed"),
    lambda p: p.takes("sotalol", status="unknown", at=2 * YEAR),
    lambda p: p.takes("sotalol", taken="n"),
    lambda p: p.perform("sct|180325003", 100).prescribe("apixaban"),
    lambda p: p.perform("sct|180325003", 100).takes("Xarelto", status="unknown", at=150),
    lambda p: p.perform("sct|180325003", 100).answer(anticoagulation_addressed=True),
    lambda p: p.perform("sct|180325003", 100).answer("af-anticoagulation", anticoagulation_addressed=True),
    lambda p: p.not_supplied("MedicationStatement", "MedicationAdministration", "DiagnosticReport"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("gate", "edit"),
    [pytest.param(gate, edit, id=f"{gate}-{n}") for gate, edits in BLOCKED.items() for n, edit in enumerate(edits)],
)
def test_gate_blocks(gate, edit):
    patient = edit(with_af())
    assert gate in patient.assessed().blockers
    assert not patient.may_go()


@pytest.mark.parametrize("edit", PASSED, ids=range(len(PASSED)))
def test_no_gate_blocks(edit):
    assert [finding.text for finding in edit(with_af()).assessed().findings] == []


def test_every_gate_has_a_case_and_the_plain_patient_passes_them_all():
    assessment = with_af().assessed()
    assert {gate.code for gate in assessment.gates} == set(BLOCKED)
    assert assessment.discharge


@pytest.mark.parametrize(
    ("code", "at"),
    [
        *((code, 100) for code in ("R55", "I50.9", "J18.9", "I71.00", "N17.9", "E05.90", "I26.99", "K92.2", "G45.9")),
        *((code, 29 * DAY) for code in ("I63.9", "I21.4", "A41.9", "I26.99", "K92.2", "I46.9")),
        ("Z33.1", 100 * DAY),
    ],
)
def test_no_answer_clears_a_serious_diagnosis(code, at):
    assessment = with_af().diagnose(f"icd10|{code}", at).answer(no_other_illness=True).assessed()
    assert (assessment.band, assessment.warning, assessment.discharge) == ("concern", True, False)


@pytest.mark.parametrize(
    ("name", "value", "unstable"),
    [
        ("systolic", 89, True), ("systolic", 90, False), ("saturation", 89, True), ("saturation", 90, False),
        ("pulse", 151, True), ("pulse", 150, False), ("pulse", 39, True), ("pulse", 40, False),
    ],
)  # fmt: skip
def test_instability_comes_before_concern_and_has_no_score(name, value, unstable):
    assessment = with_af().measure("potassium", 7).measure(name, value).assessed()
    assert assessment.band == ("unstable" if unstable else "concern")
    assert bool(assessment.results) is not unstable


def test_a_site_can_move_a_limit_and_name_its_troponin():
    patient = with_af().measure("pulse", 104).measure("troponin", 20, at=170)
    assert patient.assessed().blockers == ("troponin", "heart-rate")
    moved = patient.drop("pulse-2").assessed(thresholds=Thresholds(heart_rate_from=125), troponin_limit_ng_l=34)
    assert moved.blockers == ()
    rising = with_af().measure("troponin", 3, at=170).measure("troponin", 7)
    assert rising.may_go()
    assert not rising.may_go(troponin_assay="ortho_vitros_tni")


def test_a_site_can_require_the_confirmations_first():
    patient = with_af()
    assert patient.assessed(require_confirmations=True).blockers == ("confirmation",)
    patient.answer(at=30, ecg_reassuring=True, no_other_illness=True, follow_up_arranged=True)
    assert patient.may_go(require_confirmations=True)
    assert not patient.measure("qtc", 430, at=10).may_go(require_confirmations=True)


def test_switching_chest_pain_off_does_not_make_it_harmless():
    patient = with_af().diagnose("icd10|R07.9").answer(no_other_illness=True)
    [assessment] = patient.outcome(disabled_pathways=frozenset({"chest-pain"})).assessments
    assert assessment.blockers == ("other-pathway",)


def test_a_gate_with_nothing_to_read_says_so():
    def untested(patient):
        return [gate.code for gate in patient.assessed().gates if gate.untested]

    assert untested(with_af()) == ["troponin", "rhythm"]
    assert untested(with_af().measure("troponin", 5).rhythm("afib")) == []
