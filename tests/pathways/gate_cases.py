"""What each gate must find, and what none may, when added to a patient who could go home."""

from pathways.gates.completeness import NO_ZONE
from tests.patients import DAY, HOUR, ORAL, YEAR, before, coded, flag, limit, with_af

RADIOGRAPH, NORMAL = "loinc|36643-5", "sct|17621005"
IMAGING, LABORATORY = [coded("sct|363679005")], [coded("sct|108252007")]
FOR_THAT_ORDER = [{"reference": "ServiceRequest/o"}]
ED, ANOTHER = {"reference": "Encounter/ed"}, {"identifier": {"value": "2"}}
ITS_OWN, MORE_THAN_CODED = [{"value": "1"}], coded("icd10|R00.2") | {"text": "Palpitations, syncope, bruising"}
UNTIMED, JUST_EDITED = {"effectiveDateTime": None, "encounter": ED}, {"lastUpdated": before(2)}
JUST_STOPPED = {"start": before(150), "end": before(30)}

# Gate → the case's name → the finding that it must raise, and the change to the chart.
BLOCKED = {
    "incomplete-chart": {
        "a merged record": (
            "this record was merged into another",
            lambda p: p.edit("pat", link=[{"type": "replaced-by", "other": {"reference": "Patient/merged"}}]),
        ),
        "a diagnosis with a malformed code": (
            "Condition/r19 in the chart could not be read",
            lambda p: p.add("Condition", code=7),
        ),
        "a pressure panel of unknown parts": (
            "cannot read systolic pressure “70”",
            lambda p: p.observe("loinc|85354-9", component=[{"code": coded("local|1"), "valueString": "70"}]),
        ),
        "procedures that failed": ("could not get all procedures from the EHR", lambda p: p.failed("Procedure")),
        "drug details that failed": ("could not get all drug details from the EHR", lambda p: p.failed("Medication")),
        "diagnoses that were not sent": (
            "the EHR did not send all diagnoses",
            lambda p: p.not_supplied("Condition").rhythm("afib"),
        ),
        "a potassium with no unit": ("cannot read potassium “4.2”", lambda p: p.measure("potassium", 4.2, unit="")),
        "a pulse in words": ("cannot read heart rate “fast /min”", lambda p: p.measure("pulse", "fast")),
        "a malformed pulse": (
            "cannot read heart rate “a malformed value”",
            lambda p: p.measure("pulse", 70, valueQuantity=[130]),
        ),
        "37 degrees Fahrenheit": (
            "cannot read temperature “37 [degF]”",
            lambda p: p.measure("temperature", 37, unit="[degF]"),
        ),
        "an oxygen flow with no unit": ("cannot read oxygen flow “2”", lambda p: p.measure("flow", 2, unit="")),
        "a time in words": (
            "Observation/pulse-19 in the chart could not be read",
            lambda p: p.measure("pulse", 70, effectiveDateTime="this morning"),
        ),
        "a time with no zone": (
            f"times in the chart have no zone, {NO_ZONE}",
            lambda p: p.measure("pulse", 70, effectiveDateTime=before(10).removesuffix("+00:00")),
        ),
        "a code that is bare text": (
            "Observation/pulse-19 in the chart could not be read",
            lambda p: p.measure("pulse", 70, code="8867-4"),
        ),
        "a malformed flag": (
            "Observation/r19 in the chart could not be read",
            lambda p: p.observe("loinc|2345-7", category="laboratory", valueString="640", interpretation="HH"),
        ),
        "an old diagnosis with a malformed code": (
            "Condition/r19 in the chart could not be read",
            lambda p: p.diagnose("x", at=9 * YEAR, code=["I45.6"]),
        ),
        "a misspelt resource type": ("an entry in the chart could not be read", lambda p: p.add("Observaton")),
        "a baseline with no unit": (
            "cannot read the earlier hemoglobin “17.5” to compare with",
            lambda p: p.measure("hemoglobin", 17.5, at=20 * DAY, unit=""),
        ),
        "no birth date": (
            "the birth date does not show an adult's age",
            lambda p: p.edit("pat", birthDate=None).perform("sct|180325003", YEAR),
        ),
        "a birth year that may be a child's": (
            "the birth date does not show an adult's age",
            lambda p: p.edit("pat", birthDate="2008"),
        ),
        "an answer that is no choice": (
            "cannot read the answer on chest radiograph",
            lambda p: p.answer(chest_radiograph="hazy"),
        ),
    },
    "stale-vitals": {
        "no temperature": ("no temperature in this visit", lambda p: p.drop("temperature")),
        "no respiratory rate": ("no respiratory rate in this visit", lambda p: p.drop("breaths")),
        "a saturation just over four hours old": (
            "no oxygen saturation in the last 4 hours",
            lambda p: p.encounter(start=300).drop("saturation").measure("saturation", 98, at=241),
        ),
        "a pressure with a date alone": (
            "no systolic pressure in the last 4 hours",
            lambda p: p.drop("systolic").measure("systolic", 146, effectiveDateTime=before(0)[:10]),
        ),
    },
    "heart-rate": {
        "a fast pulse known by name": (
            "heart rate 120/min (100 or more)",
            lambda p: p.observe("Pulse", valueQuantity={"value": 120}),
        ),
        "a normal pulse that is another patient's": (
            "heart rate 45/min (under 50)",
            lambda p: p.measure("pulse", 45, 9).measure("pulse", 70, subject=ANOTHER).edit("pat", identifier=ITS_OWN),
        ),
        "a pulse of 100": ("heart rate 100/min (100 or more)", lambda p: p.measure("pulse", 100)),
        "a pulse of 49": ("heart rate 49/min (under 50)", lambda p: p.measure("pulse", 49)),
        "fast just before the last reading": (
            "heart rate 101/min earlier, and not yet shown settled for 30 minutes",
            lambda p: p.measure("pulse", 101, at=21),
        ),
        "settled for 29 minutes": (
            "heart rate 120/min earlier, and not yet shown settled for 30 minutes",
            lambda p: p.measure("pulse", 120, at=50).measure("pulse", 80, at=49),
        ),
        "a fast pulse that ties with a normal one": (
            "heart rate 104/min (100 or more)",
            lambda p: p.measure("pulse", 104, at=20),
        ),
        "an ECG in words": (
            "heart rate 120/min (100 or more)",
            lambda p: p.observe("loinc|11524-6", valueString="AF at 120. Axis is leftward, as before."),
        ),
    },
    "blood-pressure": {
        "low on standing": (
            "systolic pressure 78 mm Hg earlier (under 90)",
            lambda p: p.observe("BP standing 3 min", 60, valueString="78/50"),
        ),
        "low before registration": (
            "systolic pressure 75 mm Hg earlier (under 90)",
            lambda p: p.measure("systolic", 75, at=203),
        ),
        "a panel's part known by name": (
            "systolic pressure 95 mm Hg (under 100)",
            lambda p: p.observe("loinc|85354-9", component=[{"code": coded("Systolic"), "valueInteger": 95}]),
        ),
        "a pressure of 99": ("systolic pressure 99 mm Hg (under 100)", lambda p: p.measure("systolic", 99)),
        "a pressure of 201": ("systolic pressure 201 mm Hg (over 200)", lambda p: p.measure("systolic", 201)),
        "a dip earlier": ("systolic pressure 89 mm Hg earlier (under 90)", lambda p: p.measure("systolic", 89, at=100)),
        "a low pressure typed in": (
            "systolic pressure 84 mm Hg earlier (under 90)",
            lambda p: p.answer(systolic_bp=84),
        ),
        "a pressure as text": (
            "systolic pressure 96 mm Hg (under 100)",
            lambda p: p.observe("loinc|85354-9", valueString="96/60"),
        ),
    },
    "oxygen": {
        "a flow known by name": (
            "on oxygen (oxygen flow 4 L/min)",
            lambda p: p.observe("O2 Flow Rate (L/min)", valueQuantity={"value": 4, "unit": "L/min"}),
        ),
        "an order in words": ("on oxygen", lambda p: p.order("Nasal cannula oxygen")),
        "no saturation on room air": (
            "no saturation since the oxygen was stopped",
            lambda p: p.measure("flow", 4, at=100).measure("flow", 0, at=2),
        ),
        "a saturation of 92": ("oxygen saturation 92% (under 93)", lambda p: p.measure("saturation", 92)),
        "a flow that was never stopped": ("on oxygen (oxygen flow 2 L/min)", lambda p: p.measure("flow", 2, at=150)),
        "a raised fraction": ("on oxygen (inspired oxygen 28%)", lambda p: p.measure("fio2", 28)),
        "therapy in progress": ("on oxygen", lambda p: p.perform("sct|57485005", 100, status="in-progress")),
        "a coded order": ("on oxygen", lambda p: p.order("sct|57485005")),
        "a coded device": (
            "on oxygen",
            lambda p: p.observe("loinc|107117-4", valueCodeableConcept=coded("sct|336623009")),
        ),
        "home oxygen": ("on home oxygen", lambda p: p.diagnose("icd10|Z99.81", at=YEAR)),
        "oxygen typed in": (
            "needed oxygen, and room air is not charted since",
            lambda p: p.answer(supplemental_oxygen=True),
        ),
        "a typed value over a low measurement": (
            "oxygen saturation 91% (under 93)",
            lambda p: p.measure("saturation", 91).answer(spo2_percent=98),
        ),
    },
    "breathing": {
        "a rate of 23": ("respiratory rate 23/min (over 22)", lambda p: p.measure("breaths", 23)),
        "a rate of 9": ("respiratory rate 9/min (under 10)", lambda p: p.measure("breaths", 9)),
    },
    "temperature": {
        "a fever before registration": (
            "temperature 39.4 °C earlier (38 or more)",
            lambda p: p.measure("temperature", 39.4, at=230),
        ),
        "100.4 Fahrenheit": (
            "temperature 38 °C (38 or more)",
            lambda p: p.measure("temperature", 100.4, unit="[degF]"),
        ),
        "35.4 Celsius": ("temperature 35.4 °C (under 35.5)", lambda p: p.measure("temperature", 35.4)),
        "a fever that has passed": (
            "temperature 38.5 °C earlier (38 or more)",
            lambda p: p.measure("temperature", 38.5, at=100).measure("temperature", 37),
        ),
    },
    "troponin": {
        "typed into the other form": (
            "troponin entered as 5 times its limit",
            lambda p: p.answer("chest-pain", troponin_ratio=5),
        ),
        "over the normal range, beside a gray zone": (
            "troponin T 29 ng/L (limit 14)",
            lambda p: p.measure("troponin", 29, referenceRange=[{"text": "Indeterminate"} | limit(52)[0], *limit(14)]),
        ),
        "contained in a report": (
            "troponin T 900 ng/L (limit 14)",
            lambda p: p.report(
                "loinc|67151-1", category=LABORATORY, contained=[with_af().measure("troponin", 900).last]
            ),
        ),
        "over the default limit": ("troponin T 15 ng/L (limit 14)", lambda p: p.measure("troponin", 15)),
        "a bound that is over the limit": (
            "troponin T <40 ng/L (may be over its limit 14)",
            lambda p: p.measure("troponin", "<40"),
        ),
        "over the lower of two ranges": (
            "troponin T 11 ng/L (limit 9)",
            lambda p: p.measure("troponin", 11, referenceRange=limit(19) + limit(9)),
        ),
        "flagged within the limit": (
            "troponin T 8 ng/L (flagged)",
            lambda p: p.measure("troponin", 8, interpretation=[flag("H")]),
        ),
        "a rise": (
            "troponin T 11 ng/L, up from 6 ng/L",
            lambda p: p.measure("troponin", 6, at=170).measure("troponin", 11),
        ),
        "a fall": (
            "troponin T <6 ng/L, down from 13 ng/L",
            lambda p: p.measure("troponin", 13, at=170).measure("troponin", "<6"),
        ),
        "raised yesterday": (
            "troponin T 60 ng/L (limit 14), since down to 6",
            lambda p: p.measure("troponin", 60, at=20 * HOUR).measure("troponin", 6),
        ),
        "a range in text": (
            "troponin I 50 ng/L (limit 40)",
            lambda p: p.measure("troponin_i", 0.05, referenceRange=[{"text": "0.00-0.04"}]),
        ),
        "known by name": (
            "troponin 300 ng/L (limit 14)",
            lambda p: p.observe("POC Troponin", category="laboratory", valueQuantity={"value": 0.3, "unit": "ng/mL"}),
        ),
        "positive in words": (
            "troponin T Positive (positive)",
            lambda p: p.measure("troponin", 1, valueQuantity=None, valueCodeableConcept=coded("Positive")),
        ),
    },
    "abnormal-result": {
        "a potassium as text": (
            "potassium 6.4 mmol/L (over 5.5)",
            lambda p: p.observe("POC Potassium Level", category="laboratory", valueString="6.4 mmol/L"),
        ),
        "an untimed potassium beside a normal one": (
            "potassium 7 mmol/L (over 5.5)",
            lambda p: p.measure("potassium", 7, **UNTIMED).measure("potassium", 4),
        ),
        "a weak ventricle": ("ejection fraction 20% (under 40)", lambda p: p.measure("lvef", 20)),
        "a fall from last year": (
            "hemoglobin 14.4 g/dL, down from 16.4",
            lambda p: p.measure("hemoglobin", 16.4, at=300 * DAY),
        ),
        "a fall in this visit": ("hemoglobin 12.3 g/dL, down from 14.4", lambda p: p.measure("hemoglobin", 12.3)),
        "a rise from last month": (
            "creatinine 0.9 mg/dL, up from 0.6",
            lambda p: p.measure("creatinine", 0.6, at=30 * DAY),
        ),
        "D-dimer units": ("D-dimer 300 ng/mL (limit 250)", lambda p: p.measure("ddimer", 300, unit="ng/mL DDU")),
        "a date alone beside a normal one": (
            "potassium 6.6 mmol/L (over 5.5)",
            lambda p: p.measure("potassium", 4.1).measure("potassium", 6.6, effectiveDateTime=before(0)[:10]),
        ),
        "issued two minutes ahead": (
            "potassium 6.6 mmol/L (over 5.5)",
            lambda p: p.measure("potassium", 6.6, issued=before(-2)),
        ),
        "a potassium known by name": (
            "potassium 6.8 mmol/L (over 5.5)",
            lambda p: p.observe("Potassium", category="laboratory", valueQuantity={"value": 6.8, "unit": "mEq/L"}),
        ),
        "critical under a local code": (
            "code GLU 31 (flagged critical)",
            lambda p: p.observe("local|GLU", category="laboratory", valueString="31", interpretation=[flag("LL")]),
        ),
        "a coded acute radiograph": (
            "acute finding on the chest radiograph (code 19242006)",
            lambda p: p.report(RADIOGRAPH, "sct|19242006"),
        ),
        "an acute radiograph typed in": (
            "acute finding on the chest radiograph",
            lambda p: p.answer(chest_radiograph="acute"),
        ),
        "anemia typed in": ("hemoglobin 8.5 g/dL (under 10)", lambda p: p.answer(hemoglobin_g_dl=8.5)),
        "a typed value over a low measurement": (
            "hemoglobin 8 g/dL (under 10)",
            lambda p: p.measure("hemoglobin", 8).answer(hemoglobin_g_dl=14.0),
        ),
        "a lipase three times its limit": (
            "lipase 180 U/L (3 times its limit or more)",
            lambda p: p.lab("loinc|3040-3", 180, "U/L", 13, 60),
        ),
        "D-dimer units in the display alone": (
            "D-dimer 400 ng/mL (limit 250)",
            lambda p: p.measure("ddimer", 0, valueQuantity={"value": 400, "code": "ng/mL", "unit": "ng/mL DDU"}),
        ),
        "a D-dimer over the limit for age": (
            "D-dimer 640 ng/mL (limit 500)",
            lambda p: p.edit("pat", birthDate="1962-01-01").measure("ddimer", 640),
        ),
    },
    "rhythm": {
        "ST deviation in the other form": (
            "significant ST deviation",
            lambda p: p.answer("chest-pain", heart_ecg="significant_st_deviation"),
        ),
        "WPW as an old rhythm": ("pre-excitation: avoid AV-nodal blockers", lambda p: p.rhythm("WPW", at=60 * DAY)),
        "WPW on an old ECG": (
            "pre-excitation: avoid AV-nodal blockers",
            lambda p: p.observe("loinc|8601-7", 200 * DAY, valueCodeableConcept=coded("sct|74390002")),
        ),
        "WPW as an old visit's reason": (
            "suspected pre-excitation: avoid AV-nodal blockers",
            lambda p: p.encounter(start=200 * DAY, end=199 * DAY, id="earlier", reasonCode=[coded("icd10|I45.6")]),
        ),
        "WPW after ablation": (
            "suspected pre-excitation: avoid AV-nodal blockers",
            lambda p: p.diagnose("WPW s/p ablation", at=YEAR),
        ),
        "ST elevation in the other form": ("ST elevation", lambda p: p.answer("chest-pain", st_elevation=True)),
        "WPW marked resolved": (
            "pre-excitation: avoid AV-nodal blockers",
            lambda p: p.diagnose("icd10|I45.6", at=20 * YEAR, status="resolved"),
        ),
        "complete block": ("second- or third-degree heart block in this visit", lambda p: p.diagnose("icd10|I44.2")),
        "VT that has passed": ("ventricular tachycardia in this visit", lambda p: p.rhythm("VT", at=100)),
        "a long QTc that has passed": (
            "QTc 500 ms earlier (500 or more)",
            lambda p: p.measure("qtc", 500, at=150).measure("qtc", 440),
        ),
        "a long QTc typed before a new ECG": (
            "QTc 520 ms (500 or more)",
            lambda p: p.answer(qtc_ms=520, at=30).observe("loinc|11524-6", valueString="See tracing."),
        ),
        "coded ST elevation": (
            "ST elevation in this visit",
            lambda p: p.report("loinc|11524-6", "sct|164931005", category=None),
        ),
        "an unknown rhythm": ("rhythm: junctional escape", lambda p: p.rhythm("junctional escape", at=30)),
        "STEMI in a report's text": (
            "ECG reads acute myocardial infarction and ST elevation (STEMI): “*** ACUTE MI / STEMI ***”",
            lambda p: p.report("loinc|11524-6", category=None, conclusion="*** ACUTE MI / STEMI ***"),
        ),
        "a block in an ECG's text": (
            "ECG reads high-grade AV block: “Complete heart block with junctional escape”",
            lambda p: p.observe("loinc|8601-7", valueString="Complete heart block with junctional escape"),
        ),
        "a rhythm with a remark": (
            "ECG: “Atrial fibrillation, axis as before”",
            lambda p: p.observe("loinc|8601-7", valueString="Atrial fibrillation, axis as before"),
        ),
        "a printed QTc": (
            "QTc 512 ms (500 or more)",
            lambda p: p.ecg("Normal sinus rhythm. QTc 512 ms. Normal ECG.").answer(ecg_reassuring=True),
        ),
        "a run of VT in a nurse's words": (
            "ventricular tachycardia in this visit",
            lambda p: p.rhythm("12-beat run of ventricular tachycardia, dizzy", 60),
        ),
        "pre-excitation in an old ECG's words": (
            "an earlier ECG read pre-excitation: avoid AV-nodal blockers",
            lambda p: p.ecg("Sinus rhythm. WPW pattern.", 300 * DAY),
        ),
    },
    "other-diagnosis": {
        "a gestational age": (
            "pregnancy",
            lambda p: p.observe("Gestational age", valueInteger=26).edit("pat", gender="female"),
        ),
        "a complaint that says more than its code": (
            "complaint: “head injury”",
            lambda p: p.edit("ed", reasonCode=[coded("icd10|R00.2") | {"text": "Palpitations, head injury"}]),
        ),
        "syncope in a diagnosis's text": (
            "syncope in this visit",
            lambda p: p.diagnose(MORE_THAN_CODED).answer(no_other_illness=True),
        ),
        "the ambulance's reason": (
            "suspected syncope in this visit",
            lambda p: p.encounter("FLD", start=230, end=201, id="ambulance", reasonCode=[coded("Syncope")]),
        ),
        "a recent stay's reason": (
            "suspected myocardial infarction in the last 30 days",
            lambda p: p.encounter("IMP", start=12 * DAY, end=10 * DAY, id="stay", reasonCode=[coded("icd10|I21.4")]),
        ),
        "a recent scan's conclusion": (
            "suspected embolism in the last 30 days",
            lambda p: p.report("CT chest", "sct|59282003", at=10 * DAY),
        ),
        "a reason known by its display": (
            "syncope in this visit",
            lambda p: p.edit("ed", reasonReference=[{"reference": "Observation/x", "display": "Syncope"}]),
        ),
        "linked by the visit's identifier": (
            "aortic dissection in this visit",
            lambda p: p.edit("ed", identifier=[{"value": "2"}]).diagnose("icd10|I71.00", None, encounter=ANOTHER),
        ),
        "edited after the answer": (
            "other diagnosis: code K35.80",
            lambda p: p.answer(no_other_illness=True, at=30).diagnose(
                "icd10|K35.80", None, encounter=ED, meta=JUST_EDITED
            ),
        ),
        "a recent pregnancy test": (
            "pregnancy",
            lambda p: p.observe("loinc|2106-3", 14 * DAY, valueString="Positive").edit("pat", gender="female"),
        ),
        "hCG known by name": (
            "pregnancy",
            lambda p: p.observe("Serum hCG", valueQuantity={"value": 25000}).edit("pat", gender="female"),
        ),
        "a scan as an observation": (
            "embolism in this visit",
            lambda p: p.observe("local|CT", category="imaging", valueCodeableConcept=coded("sct|59282003")),
        ),
        "an assist device": ("mechanical circulatory support", lambda p: p.diagnose("icd10|Z95.811", YEAR)),
        "a broken hip": ("other diagnosis: code S72.001A", lambda p: p.diagnose("icd10|S72.001A")),
        "a local code": ("other diagnosis: code 4711", lambda p: p.diagnose("local|4711")),
        "no code": ("other diagnosis: one with no name", lambda p: p.diagnose("x", code=None)),
        "suicidal thoughts": ("other diagnosis: code V62.84", lambda p: p.diagnose("icd9|V62.84")),
        "from the day before": (
            "other diagnosis: code K35.80",
            lambda p: p.diagnose("icd10|K35.80", at=23 * HOUR + 200),
        ),
        "linked but undated": (
            "other diagnosis: code K35.80",
            lambda p: p.diagnose("icd10|K35.80", at=None, encounter={"reference": "Encounter/ed"}),
        ),
        "ketoacidosis beside a harmless code": (
            "other diagnosis: code 44054006",
            lambda p: p.diagnose({"coding": coded("sct|44054006")["coding"] + coded("icd10|E11.10")["coding"]}),
        ),
        "one of two complaints": ("complaint: “fall”", lambda p: p.complains("Palpitations, fall")),
        "a reason in words": ("complaint: “Overdose”", lambda p: p.edit("ed", reasonCode=[coded("Overdose")])),
        "a reason that was never sent": (
            "complaint: “one with no name”",
            lambda p: p.edit("ed", reasonReference=[{"reference": "Condition/never-sent"}]),
        ),
        "an old entry made a reason": (
            "other diagnosis: code K85.90",
            lambda p: p.diagnose("icd10|K85.90", YEAR, id="x").edit(
                "ed", reasonReference=[{"reference": "Condition/x"}]
            ),
        ),
        "a stroke dated to this year": (
            "other diagnosis: code I63.9",
            lambda p: p.diagnose("icd10|I63.9", at=None, onsetDateTime="2026"),
        ),
        "recorded after the answer": (
            "other diagnosis: code S72.001A",
            lambda p: p.answer(no_other_illness=True, at=30).diagnose(
                "icd10|S72.001A", at=10, onsetDateTime=before(DAY)
            ),
        ),
        "signs of heart failure typed in": (
            "clinical heart failure is not ruled out",
            lambda p: p.answer(no_clinical_heart_failure=False),
        ),
        "undated, after an answer": (
            "other diagnosis: code S93.401A",
            lambda p: p.answer(no_other_illness=True).diagnose("icd10|S93.401A", None, encounter=ED),
        ),
        "more than minor": (
            "other diagnosis: code K35.80",
            lambda p: p.diagnose("icd10|K35.80").answer(no_other_illness=True),
        ),
        "a thrombosis last week": (
            "venous thrombosis in the last 30 days",
            lambda p: p.diagnose("icd10|I82.411", 8 * DAY),
        ),
        "a complaint that says more than palpitations": (
            "complaint: “Palpitations and black stools x 2 days”",
            lambda p: p.complains("Palpitations and black stools x 2 days"),
        ),
    },
    "work-pending": {
        "a troponin report with no value": (
            "troponin result pending",
            lambda p: p.report("loinc|67151-1", category=LABORATORY).answer(workup_reviewed=True),
        ),
        "a completed troponin order with no value": (
            "troponin result pending",
            lambda p: p.order("Troponin", status="completed").answer(workup_reviewed=True),
        ),
        "a troponin due later": (
            "troponin result pending",
            lambda p: p.order("Troponin", 180, occurrenceDateTime=before(-30)).measure("troponin", 5, 170),
        ),
        "the second of a series": (
            "troponin result pending",
            lambda p: p.order("Troponin", 180, occurrenceTiming={"repeat": {"count": 2}}).measure("troponin", 5, 170),
        ),
        "a troponin ordered before registration": ("troponin result pending", lambda p: p.order("Troponin", 205)),
        "a report whose results never came": (
            "results pending: Blood count",
            lambda p: p.report("Blood count", category=LABORATORY, result=[{"reference": "Observation/never-sent"}]),
        ),
        "a preliminary culture": (
            "results pending: Blood culture",
            lambda p: p.report("Blood culture", category=LABORATORY, status="preliminary"),
        ),
        "a result that says pending": (
            "results pending: TSH",
            lambda p: p.observe("TSH", category="laboratory", valueString="Pending"),
        ),
        "a cardioversion not yet done": ("results pending: code 180325003", lambda p: p.order("sct|180325003")),
        "a result not yet issued": (
            "results pending: potassium",
            lambda p: p.measure("potassium", 6.6, at=30, issued=before(-30)),
        ),
        "a test with no value": ("results pending: potassium", lambda p: p.measure("potassium", 0, valueQuantity=None)),
        "a registered test": (
            "results pending: code CULT",
            lambda p: p.observe("local|CULT", category="laboratory", status="registered"),
        ),
        "an imaging order": ("results pending: Something", lambda p: p.order("Something", category=IMAGING)),
        "a scan known by name": ("results pending: CT head", lambda p: p.order("CT head")),
        "a consult": ("results pending: Cardiology consult", lambda p: p.order("Cardiology consult")),
        "an order after the last sample": ("results pending: hemoglobin", lambda p: p.order("loinc|718-7", at=30)),
        "a partial radiograph": (
            "results pending: chest radiograph",
            lambda p: p.report(RADIOGRAPH, NORMAL, status="partial"),
        ),
        "ordered after the answer": (
            "results pending: CT head",
            lambda p: p.answer(workup_reviewed=True, at=30).order("CT head", at=10),
        ),
        "a troponin, whatever is answered": (
            "troponin result pending",
            lambda p: p.order("loinc|67151-1").answer(workup_reviewed=True),
        ),
        "two orders and one sample": (
            "troponin result pending",
            lambda p: p.order("loinc|67151-1", 180).order("loinc|67151-1", 180).measure("troponin", 5, 170),
        ),
    },
    "active-treatment": {
        "thrombolysis": ("thrombolysis (tenecteplase) in this visit", lambda p: p.give("tenecteplase", 90)),
        "an urgent bypass order": (
            "PCI or cardiac surgery is ordered",
            lambda p: p.order("sct|232717009", at=3 * DAY, priority="urgent"),
        ),
        "a PCI order": ("PCI or cardiac surgery is ordered", lambda p: p.order("cpt|92928")),
        "a drip order": ("IV order: diltiazem infusion", lambda p: p.prescribe("diltiazem infusion", 120)),
        "a diuretic order with no dose": (
            "IV order: furosemide IV",
            lambda p: p.prescribe("furosemide IV").give("acetaminophen", 30, route=ORAL),
        ),
        "epinephrine": ("a pressor or inotrope (epinephrine) in this visit", lambda p: p.give("epinephrine", 150)),
        "CPR": ("CPR in this visit", lambda p: p.perform("sct|89666000", 150)),
        "a transfusion": (
            "a transfusion is ordered or was given",
            lambda p: p.perform("Transfusion", 100, status="in-progress"),
        ),
        "rate control with no time": (
            "diltiazem given, with no time charted",
            lambda p: p.give("diltiazem", 0, effectiveDateTime=None, context=ED),
        ),
        "a planned admission": (
            "admission is planned",
            lambda p: p.encounter("IMP", start=5, id="ward", status="planned"),
        ),
        "a running infusion": (
            "sodium chloride is running",
            lambda p: p.give("sodium chloride", 150, status="in-progress"),
        ),
        "an IV diuretic": ("furosemide given in this visit", lambda p: p.give("furosemide", 180)),
        "rate control 59 minutes ago": ("metoprolol given in the last 60 minutes", lambda p: p.give("metoprolol", 59)),
        "a dose with no route": (
            "metoprolol given in the last 60 minutes",
            lambda p: p.give("metoprolol", 59, route=None),
        ),
        "a drip just stopped": (
            "diltiazem given in the last 60 minutes",
            lambda p: p.give("diltiazem", 0, effectiveDateTime=None, effectivePeriod=JUST_STOPPED),
        ),
        "sedation": ("propofol given in the last 60 minutes", lambda p: p.give("propofol", 40)),
        "a cardioversion 59 minutes ago": (
            "cardioversion in the last 60 minutes",
            lambda p: p.perform("sct|180325003", 59),
        ),
        "a diuretic order with a coded route": (
            "IV order: furosemide",
            lambda p: p.prescribe("furosemide", dosageInstruction=[{"route": coded("sct|47625008")}]),
        ),
        "an admission order": ("admission is ordered", lambda p: p.order("Admit to telemetry")),
        "an open stay": ("an admission has begun", lambda p: p.encounter("IMP", start=30 * DAY, id="ward")),
        "part of a stay": (
            "an admission has begun",
            lambda p: p.encounter("EMER", start=30, id="stay").edit("ed", partOf={"reference": "Encounter/stay"}),
        ),
        "atropine": ("a rescue drug (atropine 0.5 mg) in this visit", lambda p: p.give("atropine 0.5 mg", 150)),
        "naloxone by nose": (
            "a rescue drug (naloxone nasal spray) in this visit",
            lambda p: p.give("naloxone nasal spray", 150, route="Nasal"),
        ),
        "defibrillation": ("defibrillation in this visit", lambda p: p.perform("Defibrillation", 150)),
    },
    "recent-procedure": {
        "a visit left open": (
            "another acute visit ended in the last 72 hours",
            lambda p: p.encounter(start=2 * DAY, id="left-open"),
        ),
        "an ablation": ("ablation in the last 60 days", lambda p: p.perform("sct|18286008", 59 * DAY)),
        "a bypass": ("cardiac surgery in the last 60 days", lambda p: p.perform("sct|232717009", 59 * DAY)),
        "a stent": ("PCI in the last 30 days", lambda p: p.perform("cpt|92928", 29 * DAY)),
        "an ICD": ("a cardiac device was placed in the last 30 days", lambda p: p.perform("cpt|33249", 29 * DAY)),
        "a visit 71 hours ago": (
            "another acute visit ended in the last 72 hours",
            lambda p: p.encounter(start=75 * HOUR, end=71 * HOUR, id="earlier"),
        ),
        "a stay until yesterday": (
            "a hospital stay ended in the last 72 hours",
            lambda p: p.encounter("IMP", start=9 * DAY, end=DAY, id="earlier"),
        ),
    },
    "harmful-drug": {
        "diltiazem given to a weak ventricle": (
            "given diltiazem with ejection fraction 40%",
            lambda p: p.give("diltiazem", 150).measure("lvef", 40, 200 * DAY),
        ),
        "verapamil taken in systolic heart failure": (
            "takes verapamil with systolic heart failure",
            lambda p: p.takes("verapamil").diagnose("icd10|I50.22", YEAR),
        ),
        "a blocker ordered in pre-excited AF": (
            "ordered metoprolol with AF and pre-excitation",
            lambda p: p.prescribe("metoprolol").diagnose("icd10|I45.6", YEAR),
        ),
        "a direct anticoagulant with a mechanical valve": (
            "takes Xarelto with a mechanical valve",
            lambda p: p.takes("Xarelto").diagnose("mechanical mitral valve", YEAR),
        ),
    },
    "qt-drug": {
        "no QTc": ("on sotalol, with no QTc in this visit", lambda p: p.takes("sotalol").measure("potassium", 4.4)),
        "a low-normal potassium": (
            "on dofetilide, with potassium 3.9 mmol/L (under 4)",
            lambda p: p.takes("Tikosyn").measure("potassium", 3.9).measure("qtc", 440),
        ),
        "sotalol of unknown status": (
            "may be on sotalol, with no potassium in this visit",
            lambda p: p.takes("sotalol", status="unknown", at=30 * DAY),
        ),
        "a drug that was never sent": (
            "on a drug that we cannot identify, with no potassium in this visit",
            lambda p: p.takes(None, medicationReference={"reference": "Medication/never-sent"}),
        ),
        "sotalol ordered today": ("on sotalol, with no potassium in this visit", lambda p: p.prescribe("sotalol")),
        "sotalol typed in": ("on sotalol, with no potassium in this visit", lambda p: p.answer(sotalol=True)),
        "a typed no over a charted drug": (
            "on sotalol, with no potassium in this visit",
            lambda p: p.takes("sotalol").answer(sotalol=False),
        ),
    },
    "anticoagulation": {
        "mitral stenosis despite a closure": (
            "no anticoagulant recorded (mitral stenosis)",
            lambda p: p.diagnose("icd10|I05.0", YEAR).perform("cpt|33340", YEAR),
        ),
        "risk factors in the other form": (
            "no anticoagulant recorded (CHA₂DS₂-VASc 2)",
            lambda p: p.answer("chest-pain", hypertension=True, diabetes=True),
        ),
        "a drug on hold": (
            "apixaban on hold (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 100).takes("apixaban", status="on-hold", at=30),
        ),
        "a drug stopped since its order": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 100).prescribe("apixaban", 3 * YEAR).takes("apixaban", "stopped", 30),
        ),
        "a code older than the stopped drug": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 100).diagnose("icd10|Z79.01", 9 * YEAR).takes("warfarin", "stopped"),
        ),
        "a score of 2": (
            "no anticoagulant recorded (CHA₂DS₂-VASc 2)",
            lambda p: p.diagnose("icd10|I10", YEAR).diagnose("icd10|E11.9", YEAR),
        ),
        "mitral stenosis": ("no anticoagulant recorded (mitral stenosis)", lambda p: p.diagnose("icd10|I05.0", YEAR)),
        "suspected hypertrophic cardiomyopathy": (
            "no anticoagulant recorded (hypertrophic cardiomyopathy)",
            lambda p: p.diagnose("icd10|I42.1", YEAR, verification="provisional"),
        ),
        "a cardioversion 27 days ago": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 27 * DAY),
        ),
        "heparin in the visit": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 100).give("heparin", 110).prescribe("enoxaparin", 110),
        ),
        "no drug lists": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 100).not_supplied("MedicationStatement", "MedicationRequest"),
        ),
        "a drug of unknown status": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 100).takes("apixaban", status="unknown", at=60 * DAY),
        ),
        "a draft order": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 100).prescribe("apixaban", status="draft"),
        ),
        "an order not to give": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 100).prescribe("apixaban", doNotPerform=True),
        ),
        "a proposal": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 100).prescribe("apixaban", intent="proposal"),
        ),
        "a drug not taken": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.perform("sct|180325003", 100).takes("apixaban", status="not-taken", at=30),
        ),
        "a cardioversion after the answer": (
            "no anticoagulant recorded (cardioversion in the last 28 days)",
            lambda p: p.answer(anticoagulation_addressed=True, at=150).perform("sct|180325003", 100),
        ),
    },
    "other-pathway": {
        "chest pain too": ("chest pain is not fully assessed", lambda p: p.diagnose("icd10|R07.9")),
        "an arrest": ("cardiac arrest in this visit", lambda p: p.diagnose("sct|410429000")),
    },
    "confirmation": {
        "work-up not reviewed": ("answered no to “work-up reviewed”", lambda p: p.answer(workup_reviewed=False)),
        "ongoing pain in the other form": (
            "ongoing or crescendo chest pain, as entered",
            lambda p: p.answer("chest-pain", ongoing_or_crescendo_pain=True),
        ),
        "an ECG that does not reassure": ("answered no to “ECG reassuring”", lambda p: p.answer(ecg_reassuring=False)),
        "another illness in the other form": (
            "answered no to “no other illness needs admission”",
            lambda p: p.answer("chest-pain", no_other_illness=False),
        ),
        "a pointed no": ("answered no to “embolism not suspected”", lambda p: p.answer(embolism_not_suspected=False)),
    },
    "imaging": {
        "a scan's coded conclusion": ("imaging shows code 74400008", lambda p: p.report("CT abdomen", "sct|74400008")),
        "a report edited after the answer": (
            "CT head has no text that we can read",
            lambda p: p.answer(imaging_reassuring=True, at=30).report("CT head", meta=JUST_EDITED),
        ),
        "a scan in words": (
            "CT chest reads pulmonary embolism: “Saddle embolus, see images”",
            lambda p: p.observe("CT chest", category="imaging", valueString="Saddle embolus, see images."),
        ),
        "a radiograph with no conclusion": ("chest X-ray has no text that we can read", lambda p: p.report(RADIOGRAPH)),
        "issued after the answer": (
            "chest X-ray has no text that we can read",
            lambda p: p.answer(imaging_reassuring=True, at=30).report(RADIOGRAPH, issued=before(10)),
        ),
        "a hedge": (
            "chest X-ray: “A basal opacity cannot be excluded”",
            lambda p: p.report(RADIOGRAPH, conclusion="No pneumothorax. A basal opacity cannot be excluded.").answer(
                workup_reviewed=True
            ),
        ),
        "a serious term, whatever is answered": (
            "chest X-ray reads pneumothorax: “Right pneumothorax”",
            lambda p: p.report(RADIOGRAPH, conclusion="Right pneumothorax.").answer(imaging_reassuring=True),
        ),
        "an impression among its results": (
            "chest X-ray reads pneumonia: “Lobar pneumonia”",
            lambda p: p.observe("Impression", 90, "exam", id="i", valueString="Lobar pneumonia.").report(
                RADIOGRAPH, result=[{"reference": "Observation/i"}]
            ),
        ),
    },
    "unexplained-finding": {
        "a bedside scan's note": (
            "note on Bedside ultrasound: “Fluid around the heart”",
            lambda p: p.perform("Bedside ultrasound", 100, note=[{"text": "Fluid around the heart"}]),
        ),
        "words that begin with a number": (
            "Telemetry: “22 beats, dizzy”",
            lambda p: p.observe("Telemetry", valueString="22 beats, dizzy"),
        ),
        "a pressure under a name that we do not know": (
            "Posture 2: “78/50”",
            lambda p: p.observe("Posture 2", valueString="78/50"),
        ),
        "an unreadable pulse that was repeated": (
            "heart rate: “fast /min”",
            lambda p: p.measure("pulse", "fast", at=100),
        ),
        "a troponin from before yesterday": (
            "troponin T 90 ng/L in the last 2 days",
            lambda p: p.measure("troponin", 90, at=30 * HOUR),
        ),
        "a potassium that came right": (
            "potassium 6.8 mmol/L (flagged critical)",
            lambda p: p.measure("potassium", 6.8, at=170, interpretation=[flag("HH")]).measure("potassium", 4.2),
        ),
        "an unknown test over its range": (
            "Ammonia 190 umol/L (over 35)",
            lambda p: p.lab("Ammonia", 190, "umol/L", 11, 35),
        ),
        "a range in words": (
            "Salicylate 61 mg/dL (over 30)",
            lambda p: p.lab("Salicylate", 61, "mg/dL", referenceRange=[{"text": "0-30"}]),
        ),
        "a flag that we do not know": (
            "Osmolal gap 28 (flagged)",
            lambda p: p.lab("Osmolal gap", 28, interpretation=[flag("XYZ")]),
        ),
        "a flag with no value": (
            "Smear “” (flagged)",
            lambda p: p.observe("Smear", category="laboratory", interpretation=[flag("A")]),
        ),
        "just past a tolerance": ("ALT 100 U/L (over 50)", lambda p: p.lab("ALT", 100, "U/L", 7, 50)),
        "a known test with no range": (
            "platelet count 70 ×10⁹/L (outside its usual range)",
            lambda p: p.lab("loinc|777-3", 70, "10*3/uL"),
        ),
        "a raised INR with no anticoagulant": ("INR 2.4 (over 1.2)", lambda p: p.lab("INR", 2.4, "", 0.8, 1.2)),
        "a tolerated name of another fluid": (
            "Neutrophils, spinal fluid 6 % (over 5)",
            lambda p: p.lab("Neutrophils, spinal fluid", 6, "%", 0, 5),
        ),
        "a positive screen": ("Cocaine, urine: “Positive”", lambda p: p.lab("Cocaine, urine", "Positive")),
        "a dipstick": ("Ketones, urine: “3+”", lambda p: p.lab("Ketones, urine", "3+")),
        "a culture's words": (
            "Blood culture: “Gram-positive cocci”",
            lambda p: p.report("Blood culture", category=LABORATORY, conclusion="Gram-positive cocci"),
        ),
        "undated and flagged": (
            "Ammonia 190 umol/L (over 35, with no date)",
            lambda p: p.lab("Ammonia", 190, "umol/L", 11, 35, effectiveDateTime=None).answer(findings_explained=True),
        ),
        "an undated vital sign": (
            "oxygen saturation 82% (outside our limits, with no date)",
            lambda p: p.measure("saturation", 82, effectiveDateTime=None),
        ),
        "off the meter, then readable": (
            "glucose: “HI”",
            lambda p: p.lab("loinc|2345-7", "HI", at=150).lab("loinc|2345-7", 180, "mg/dL"),
        ),
        "a nurse's words": (
            "Skin: “Pale, diaphoretic”",
            lambda p: p.observe("Skin", category="survey", valueString="Pale, diaphoretic"),
        ),
        "not alert": (
            "Level of consciousness: “Responds to voice”",
            lambda p: p.observe("Level of consciousness", category="survey", valueString="Responds to voice"),
        ),
        "not safe at home": (
            "Feels safe at home: “No”",
            lambda p: p.observe("Feels safe at home", category="survey", valueString="No"),
        ),
        "a score that we do not know": (
            "COWS 24 (a score that we cannot judge)",
            lambda p: p.observe("COWS", category="survey", valueInteger=24),
        ),
        "a low mean pressure earlier": (
            "pressure 92/44 mm Hg (mean 60, under 65)",
            lambda p: p.measure("systolic", 92, 100).observe("loinc|8462-4", 100, valueInteger=44),
        ),
        "unequal arms": (
            "systolic pressure differs by 30 mm Hg between the arms",
            lambda p: p.measure("systolic", 150, 8, bodySite=coded("Right arm")).measure(
                "systolic", 120, bodySite=coded("Left arm")
            ),
        ),
        "a drop on standing": (
            "systolic pressure fell by 33 mm Hg on standing (orthostatic)",
            lambda p: p.observe("Systolic, supine", 30, valueInteger=135).observe(
                "Systolic, standing", 27, valueInteger=102
            ),
        ),
        "an antibiotic in saline": (
            "ceftriaxone 1 g in sodium chloride 0.9% 50 mL given",
            lambda p: p.give("ceftriaxone 1 g in sodium chloride 0.9% 50 mL", 100),
        ),
        "lidocaine by vein": ("lidocaine 100 mg given", lambda p: p.give("lidocaine 100 mg", 100)),
        "a home drug by vein": ("levetiracetam given", lambda p: p.takes("levetiracetam").give("levetiracetam", 100)),
        "a drug ordered and not yet given": ("ticagrelor 180 mg ordered", lambda p: p.prescribe("ticagrelor 180 mg")),
        "a dose charted after the answer": (
            "insulin given",
            lambda p: p.answer(findings_explained=True, at=30).give("insulin", 100, meta=JUST_EDITED),
        ),
        "two opioids by vein": (
            "2 doses of IV opioids (hydromorphone)",
            lambda p: p.give("morphine", 150).give("hydromorphone", 100),
        ),
        "a sedative with no cardioversion": ("ketamine given", lambda p: p.give("ketamine", 150)),
        "a chest tube": ("Chest tube insertion in this visit", lambda p: p.perform("Chest tube insertion", 100)),
        "an unusual order": ("ordered: Seizure precautions", lambda p: p.order("Seizure precautions")),
        "sickle cell disease": ("history: sickle cell disease", lambda p: p.diagnose("icd10|D57.1", 20 * YEAR)),
        "chemotherapy": ("cancer under treatment (capecitabine)", lambda p: p.takes("capecitabine")),
        "an operation last week": (
            "Laparoscopic cholecystectomy 8 days ago",
            lambda p: p.perform("Laparoscopic cholecystectomy", 8 * DAY),
        ),
        "childbirth five weeks ago": (
            "childbirth 35 days ago (Cesarean delivery)",
            lambda p: p.perform("Cesarean delivery", 35 * DAY),
        ),
        "a stay two weeks ago": (
            "a hospital stay ended 14 days ago",
            lambda p: p.encounter("IMP", start=16 * DAY, end=14 * DAY, id="stay"),
        ),
        "a new problem": ("new problem 10 days ago: Pericarditis", lambda p: p.diagnose("Pericarditis", 10 * DAY)),
        "a recent stress test": (
            "Exercise stress test 9 days ago read “Inducible ischemia”",
            lambda p: p.report("Exercise stress test", at=9 * DAY, conclusion="Inducible ischemia."),
        ),
        "a recent weak ventricle": ("ejection fraction 30% 9 days ago", lambda p: p.measure("lvef", 30, 9 * DAY)),
    },
    "clocks": {
        "a pulse dated six minutes ahead": (
            "heart rate 170/min is dated 6 minutes ahead: the clocks disagree",
            lambda p: p.measure("pulse", 170, at=-6),
        ),
        "a diagnosis dated ahead": (
            "Aortic dissection is dated 90 minutes ahead: the clocks disagree",
            lambda p: p.diagnose("Aortic dissection", -90),
        ),
    },
    "embolism": {
        "an embolism 32 days ago": (
            "clue to embolism: past venous thrombosis",
            lambda p: p.diagnose("icd10|I26.99", at=32 * DAY),
        ),
        "breathlessness": ("clue to embolism: SOB x 2 days", lambda p: p.complains("SOB x 2 days")),
        "a saturation of 94": ("clue to embolism: oxygen saturation 94%", lambda p: p.measure("saturation", 94, 100)),
        "estrogen": ("clue to embolism: estrogen", lambda p: p.takes("ethinyl estradiol")),
        "a D-dimer under the limit for age": (
            "clue to embolism: D-dimer 600 ng/mL, raised but under the limit for age",
            lambda p: p.edit("pat", birthDate="1962-01-01").measure("ddimer", 600),
        ),
        "a normal D-dimer after a thrombosis": (
            "clue to embolism: past venous thrombosis",
            lambda p: p.diagnose("icd10|Z86.718", YEAR).measure("ddimer", 200),
        ),
        "a swollen leg typed in": (
            "clue to embolism: swelling of one leg, as entered",
            lambda p: p.answer(unilateral_leg_swelling=True),
        ),
    },
    "dissection": {
        "Marfan syndrome": (
            "clue to dissection: aortic disease",
            lambda p: p.diagnose("icd10|Q87.40", 9 * YEAR).answer(findings_explained=True),
        ),
    },
}
PASSED = {
    "an earlier pressure of 90": lambda p: p.measure("systolic", 90, at=100),
    "settled for 30 minutes": lambda p: p.measure("pulse", 120, at=51).measure("pulse", 80, at=50),
    "a pulse with no value": lambda p: p.measure("pulse", 0, valueQuantity=None),
    "a pulse entered in error": lambda p: p.measure("pulse", 170, status="entered-in-error"),
    "a cancelled pulse": lambda p: p.measure("pulse", 170, status="cancelled"),
    "another patient's pulse": lambda p: p.measure("pulse", 170, subject={"reference": "Patient/other"}),
    "yesterday's pulse": lambda p: p.measure("pulse", 170, at=DAY),
    "a damaged old pulse": lambda p: p.measure("pulse", 70, at=40 * DAY, code=7),
    "oxygen that was stopped": lambda p: p.measure("flow", 2, at=150).measure("flow", 0, at=60),
    "two troponins under the floor": lambda p: p.measure("troponin", "<6", at=170).measure("troponin", "<6"),
    "a rise under 5": lambda p: p.measure("troponin", 6, at=170).measure("troponin", 10.9),
    "a limit in another unit": lambda p: p.measure("troponin", 30, referenceRange=limit(0.034, "ng/mL")),
    "a potassium that was redrawn": lambda p: p.measure("potassium", 0, at=170, valueQuantity=None).measure(
        "potassium", 4.2
    ),
    "a hemoglobin over a year old": lambda p: p.measure("hemoglobin", 17, at=370 * DAY),
    "a negative D-dimer": lambda p: p.measure("ddimer", 0, valueQuantity=None, valueString="Negative"),
    "harmless diagnoses": lambda p: (
        p.diagnose("icd10|I10").diagnose("icd10|Z79.82").complains("Palpitations, Transfer")
    ),
    "a refuted diagnosis": lambda p: p.diagnose("icd10|I26.99", verification="refuted"),
    "a diagnosis entered in error": lambda p: p.diagnose("icd10|I26.99", verification="entered-in-error"),
    "an undated, unlinked diagnosis": lambda p: p.diagnose("icd10|K35.80", at=None),
    "a diagnosis long over": lambda p: p.diagnose("icd10|K35.80", onsetDateTime="1999", abatementDateTime="1999"),
    "a sprain, once answered": lambda p: p.diagnose("icd10|S93.401A").answer(no_other_illness=True),
    "AF that converted": lambda p: p.rhythm("Atrial fibrillation").rhythm("Normal sinus rhythm", at=30),
    "a normal radiograph": lambda p: p.report(RADIOGRAPH, NORMAL).order(RADIOGRAPH, at=120),
    "a reviewed work-up": lambda p: p.order("XR chest").answer(workup_reviewed=True),
    "a result based on its order": lambda p: p.order("Panel", category=LABORATORY, id="o").measure(
        "sodium", 140, basedOn=FOR_THAT_ORDER
    ),
    "a result after its order": lambda p: p.order("loinc|718-7", at=175),
    "orders that await nothing": lambda p: (
        p.order("Regular diet").order("Transfer to discharge lounge").order("Cardiac monitoring")
    ),
    "oxygen as needed": lambda p: p.order("sct|57485005", asNeededBoolean=True),
    "a test booked for later": lambda p: p.order("Echocardiogram", occurrenceDateTime=before(-14 * DAY)),
    "a troponin drawn just before its order": lambda p: p.order("Troponin", 165).measure("troponin", 5, 170),
    "an ECG order answered by a QTc": lambda p: p.order("ECG", 180).measure("qtc", 420, 170),
    "an oral diuretic by its name": lambda p: p.takes("furosemide").give(
        "furosemide 20 mg oral tablet", 30, route=None
    ),
    "a dipstick hemoglobin": lambda p: p.observe("Hemoglobin", category="laboratory", valueString="Negative"),
    "a comment on a troponin": lambda p: p.observe(
        "Troponin interpretation", category="laboratory", valueString="See comment"
    ),
    "an old diagnosis with a foreign date": lambda p: p.diagnose("icd10|J18.9", YEAR, onsetDateTime="03/04/2019"),
    "a history of pneumonia": lambda p: p.diagnose(coded("icd10|Z87.01") | {"text": "Pneumonia, history of"}),
    "a stay that was never closed": lambda p: p.encounter("IMP", start=2 * YEAR, id="forgotten"),
    "an ECG that was read": lambda p: p.observe("loinc|8601-7", valueString="No ischemia").answer(ecg_reassuring=True),
    "a change of anticoagulant": lambda p: (
        p.perform("sct|180325003", 100).takes("warfarin", "stopped", 30).takes("apixaban", at=31)
    ),
    "an order not to scan": lambda p: p.order("CT head", doNotPerform=True),
    "a proposed scan": lambda p: p.order("CT head", intent="proposal"),
    "old or oral doses": lambda p: p.give("diltiazem", 61).give("metoprolol", 10, route=ORAL),
    "a dose not given": lambda p: p.give("diltiazem", 10, status="not-done"),
    "old procedures": lambda p: p.perform("sct|18286008", 61 * DAY).perform("cpt|92928", 31 * DAY),
    "a procedure not done": lambda p: p.perform("sct|18286008", DAY, status="not-done"),
    "a procedure in preparation": lambda p: p.perform("sct|18286008", DAY, status="preparation"),
    "earlier visits": lambda p: p.encounter(start=80 * HOUR, end=73 * HOUR, id="earlier").encounter(
        "AMB", DAY, DAY - 30, id="clinic"
    ),
    "an admission planned for later": lambda p: p.encounter("IMP", start=-20 * DAY, id="ward", status="planned"),
    "a cancelled admission": lambda p: p.encounter("IMP", start=10, id="ward", status="cancelled"),
    "sotalol with its checks": lambda p: p.takes("sotalol").measure("potassium", 4.0).answer(qtc_ms=450),
    "QT drugs that were stopped": lambda p: p.takes("sotalol", status="stopped").takes(
        "dofetilide", status="completed"
    ),
    "sotalol last listed years ago": lambda p: p.takes("sotalol", status="unknown", at=2 * YEAR),
    "sotalol not taken": lambda p: p.takes("sotalol", taken="n"),
    "an anticoagulant ordered": lambda p: p.perform("sct|180325003", 100).prescribe("apixaban"),
    "an anticoagulant listed today": lambda p: p.perform("sct|180325003", 100).takes(
        "Xarelto", status="unknown", at=150
    ),
    "anticoagulation addressed": lambda p: p.perform("sct|180325003", 100).answer(anticoagulation_addressed=True),
    "anticoagulation addressed in its own form": lambda p: p.perform("sct|180325003", 100).answer(
        "af-anticoagulation", anticoagulation_addressed=True
    ),
    "lists that Epic lacks": lambda p: p.not_supplied(
        "MedicationStatement", "MedicationAdministration", "DiagnosticReport"
    ),
    "a completed order": lambda p: p.order("CT head", status="completed"),
    "a revoked order": lambda p: p.order("Urinalysis", status="revoked"),
    "a draft order": lambda p: p.order("CT head", status="draft"),
    "room air": lambda p: p.measure("flow", 0).measure("fio2", 21),
    "a troponin at its limit": lambda p: p.measure("troponin", 14),
    "a D-dimer at its limit": lambda p: p.measure("ddimer", 500),
    "a fall in hemoglobin under 2": lambda p: p.measure("hemoglobin", 12.5),
    "white cells in urine": lambda p: p.observe("WBC", category="laboratory", valueString="0-2 /HPF"),
    "results within their tolerances": lambda p: (
        p.lab("Glucose", 131, "mg/dL", 70, 99).lab("RDW", 15.1, "%", 11.5, 14.5).lab("ALT", 99, "U/L", 7, 50)
    ),
    "a tolerance in another unit": lambda p: p.lab("loinc|2345-7", 9.4, "mmol/L", 3.9, 5.5),
    "an INR on warfarin": lambda p: p.takes("warfarin").lab("INR", 2.4, "", 0.8, 1.2),
    "a BNP that AF raises": lambda p: p.lab("loinc|30934-4", 210, "pg/mL", 0, 100),
    "an unknown test in its range": lambda p: p.lab("Ammonia", 20, "umol/L", 11, 35),
    "a result under its floor": lambda p: p.lab("Ethanol", "<10", referenceRange=[{"text": "0-5"}]),
    "a flagged pressure": lambda p: p.measure("systolic", 146, interpretation=[flag("H")]),
    "routine words": lambda p: (
        p.lab("Ketones, urine", "Negative").lab("ABO and Rh", "O Positive").observe("Skin", valueString="Warm and dry")
    ),
    "routine scores": lambda p: p.observe("Morse fall score", category="survey", valueInteger=35).observe(
        "PHQ-2", category="survey", valueInteger=0
    ),
    "an old undated result": lambda p: p.lab(
        "Ammonia", 190, "umol/L", 11, 35, effectiveDateTime=None, meta={"lastUpdated": before(YEAR)}
    ),
    "everyday drugs": lambda p: (
        p.give("ondansetron (ZOFRAN) injection 4 mg", 150)
        .give("sodium chloride 0.9 % bolus 1,000 mL", 150)
        .give("morphine", 150)
    ),
    "a stomach mixture": lambda p: p.give("GI cocktail (antacid, lidocaine, atropine)", 100, route=ORAL),
    "a sedated cardioversion": lambda p: p.takes("apixaban").give("propofol", 105).perform("sct|180325003", 100),
    "a drug that is only offered": lambda p: p.prescribe("hydralazine", dosageInstruction=[{"asNeededBoolean": True}]),
    "a line and a test": lambda p: p.perform("Peripheral IV insertion", 190).perform("12-lead ECG", 190),
    "an old illness coded again": lambda p: p.diagnose("Gout", 2 * YEAR).diagnose("Gout", 9 * DAY),
    "a complaint in free words": lambda p: p.complains("Heart racing since this morning"),
    "a normal film in words": lambda p: p.report(RADIOGRAPH, conclusion="Lungs are clear. No pneumothorax."),
    "an ECG of AF alone": lambda p: p.ecg("Atrial fibrillation with rapid ventricular response. Abnormal ECG."),
    "a misread ECG, overruled": lambda p: p.ecg("*** ACUTE MI ***").answer(ecg_reassuring=True),
    "a finding that was explained": lambda p: p.lab("Ammonia", 48, "umol/L", 11, 35).answer(findings_explained=True),
    "a slow pulse that is usual": lambda p: p.measure("pulse", 47).answer(vital_signs_usual=True),
    "a clue and a normal D-dimer": lambda p: p.takes("estradiol").measure("ddimer", 200),
    "a high D-dimer and a clear scan": lambda p: p.measure("ddimer", 900).report(
        "CT angiogram chest", conclusion="No pulmonary embolism. No acute abnormality."
    ),
}
BLOCKING_EDITS = [edit for cases in BLOCKED.values() for _, edit in cases.values()]
