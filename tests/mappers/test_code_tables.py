"""The form of the code tables, and the look-alikes that they must tell apart."""

import gzip
import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mappers.options import MapperOptions
from mappers.terminology import CLASSIFICATIONS, DATA, Terminology, plain, read_toml, rows

TERMS = Terminology(MapperOptions())
CODES = [row for path in sorted((DATA / "codes").glob("*.tsv")) for row in rows(path)]
LABELS = list(rows(DATA / "labels.tsv"))
WORDS = list(rows(DATA / "words.tsv"))
SYSTEMS = read_toml("systems.toml")
MIMIC = "http://mimic.mit.edu/fhir/mimic/CodeSystem/mimic-"
CODE_FORMS = {
    "loinc": r"(L[AP])?\d{1,6}-\d",
    "snomed": r"[1-9]\d{5,17}",
    "icd10": r"[A-Z]\d[\dA-Z](\.[\dA-Z]{1,4})?",
    "icd9": r"[V\d]\d\d(\.\d{1,2})?",
    "icd9-procedure": r"\d\d(\.\d{1,2})?",
    "icd10-pcs": r"[\dA-HJ-NP-Z]{3,7}",
    "cpt": r"\d{1,5}",
    "rxnorm": r"\d{3,7}",
    "atc": r"[A-Z]\d\d([A-Z]([A-Z](\d\d)?)?)?",
}
SERIOUS = {
    *("acute_mi", "mi_unspecified", "acs_unstable_angina", "heart_failure", "aortic_dissection", "cardiogenic_shock"),
    *("stroke_ischemic", "stroke_unspecified", "tia", "pulmonary_embolism", "systemic_embolism", "syncope"),
    *("intracranial_bleeding", "gi_bleeding", "other_major_bleeding", "sepsis", "pneumonia", "acute_kidney_injury"),
    *("thyrotoxicosis", "pregnant", "preexcitation", "heart_block", "cardiac_arrest"),
    *("ventricular_tachycardia", "ventricular_fibrillation", "st_elevation", "ecg_ischemia", "radiograph_acute"),
}
REASSURING = {"harmless", "ignored", "normal_finding", "radiograph_chronic", "sinus_rhythm", "benign_rhythm"}


def coded(system):
    return {row["code"] for row in CODES if row["system"] == system}


def passes_luhn(digits):
    weighted = [int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits))]
    return sum(sum(divmod(number, 10)) for number in weighted) % 10 == 0


def passes_verhoeff(digits):
    check = 0
    for place, digit in enumerate(map(int, reversed(digits))):
        moved = digit
        for _ in range(place % 8):
            moved = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)[moved]
        # Multiplication in the dihedral group of order ten.
        check = (check + (moved if check < 5 else -moved)) % 5 + 5 * ((check < 5) != (moved < 5))
    return check == 0


def test_every_code_row_is_whole_and_well_formed():
    for row in CODES:
        assert list(row) == ["concept", "system", "code", "match", "source"]
        assert all(value and value == value.strip() for value in row.values()), row
        assert row["system"] in SYSTEMS, row
        assert re.fullmatch(CODE_FORMS.get(row["system"], r"\w+"), row["code"]), row
        assert row["match"] in (("exact", "prefix", "exclude") if row["system"] in CLASSIFICATIONS else ("exact",)), row


def test_check_digits_catch_a_mistyped_code():
    assert not passes_luhn("7188")
    assert not passes_verhoeff("49436005")
    assert [code for code in coded("loinc") if code[0] != "L" and not passes_luhn(code.replace("-", ""))] == []
    assert [code for code in coded("snomed") if not passes_verhoeff(code)] == []


def test_labels_and_words_are_stored_as_they_are_compared():
    assert [row for row in LABELS if not row["label"] or row["label"] != plain(row["label"])] == []
    assert [row for row in WORDS if not row["words"] or row["words"] != plain(row["words"])] == []
    assert {row["kind"] for row in WORDS} == {"drug", "order", "hint", "procedure"}
    assert {row["match"] for row in WORDS} == {"word", "exclude", "skip"}


def test_no_row_or_system_identifier_is_repeated():
    keys = [tuple(row.values())[:4] for row in (*CODES, *LABELS, *WORDS)]
    keys += [uri for uris in SYSTEMS.values() for uri in uris]
    assert [key for key, count in Counter(keys).items() if count > 1] == []


def test_every_exclusion_carves_a_piece_out_of_a_prefix():
    prefixes = [row for row in CODES if row["match"] == "prefix"]
    for row in (row for row in CODES if row["match"] == "exclude"):
        kin = [
            other["code"]
            for other in prefixes
            if (other["concept"], other["system"]) == (row["concept"], row["system"])
        ]
        assert row["code"].startswith(tuple(kin)), row


def test_nothing_is_both_serious_and_reassuring():
    meanings = {(row["system"], row["code"]): TERMS.code(row["system"], row["code"]) for row in CODES}
    meanings |= {row["label"]: TERMS.label(row["label"]) for row in LABELS}
    assert [
        key for key, found in meanings.items() if SERIOUS.intersection(found) and REASSURING.intersection(found)
    ] == []
    ignored = {row["label"] for row in LABELS if row["concept"] == "ignored"}
    assert [row for row in LABELS if row["label"] in ignored and row["concept"] != "ignored"] == []


def test_no_code_is_two_measures():
    measures = read_toml("units.toml").keys()
    assert [code for code in coded("loinc") if len(TERMS.code("loinc", code) & measures) > 1] == []


@pytest.mark.parametrize(
    ("system", "codes"),
    [
        ("icd10", "R00.2 R00.0 R06.02 R07.9 R42 R53.1 R11.0 R68.84 M79.602 I10 E11.9 E11.42 E78.5 E66.9 E03.9 G47.33"),
        ("icd10", "K21.9 F17.210 Z79.01 Z82.49 Z85.3 Z86.73 Z87.891 Z88.0 Z95.0 Z95.810"),
        ("icd9", "785.1 786.50 780.4 401.9 250.00 272.4 244.9 530.81 305.1 V10.3 V12.54 V15.82 V45.01 V58.61"),
        ("icd10", "F41.0 F41.9 F32.9 M94.0 S29.011A K29.70 K30 J06.9 R05.9 J45.909 J30.2 G47.00 M19.90 I49.3 R03.0"),
        ("snomed", "80313002 267036007 29857009 59621000 44054006"),
    ],
)
def test_harmless_in_a_visit(system, codes):
    assert [code for code in codes.split() if "harmless" not in TERMS.code(system, code)] == []


@pytest.mark.parametrize(
    ("system", "code", "what"),
    [
        ("icd10", "V43.52XA", "a car crash, though V43.3 is a valve in ICD-9"),
        ("icd10", "V45.5XXA", "a collision with a train, though V45 is a status in ICD-9"),
        ("icd9", "V62.84", "suicidal ideation"),
        ("icd9", "V15.41", "physical abuse"),
        ("icd9", "V15.59", "the history of injury that self-harm is filed under"),
        ("icd9", "V45.12", "missed dialysis"),
        ("icd9", "V45.88", "thrombolysis in the last day"),
        ("icd9", "V58.11", "chemotherapy"),
        ("icd9", "E950.0", "self-poisoning"),
        ("icd10", "Z91.51", "a past suicide attempt"),
        ("icd10", "E11.10", "ketoacidosis"),
        ("icd9", "250.10", "ketoacidosis"),
        ("icd10", "E11.00", "hyperosmolarity"),
        ("icd10", "E11.649", "hypoglycemia"),
        ("icd9", "250.80", "hypoglycemia or an ulcer"),
        ("icd10", "E11.65", "hyperglycemia"),
        ("icd10", "E11.621", "a foot ulcer"),
        ("icd10", "E11.52", "gangrene"),
        ("icd10", "E03.5", "myxedema coma"),
        ("icd10", "E66.2", "obesity hypoventilation"),
        ("icd10", "K21.01", "reflux with bleeding"),
        ("icd10", "I16.1", "a hypertensive emergency"),
        ("icd10", "I10.91", "a hypertensive crisis in the German edition"),
        ("icd9", "401.0", "malignant hypertension"),
        ("icd10", "R06.03", "respiratory distress"),
        ("icd9", "786.09", "respiratory distress or insufficiency"),
        ("icd10", "R53.2", "functional quadriplegia"),
        ("icd10", "G81.91", "hemiparesis"),
        ("icd10", "R00.1", "bradycardia"),
        ("icd10", "M79.604", "leg pain"),
    ],
)
def test_not_harmless(system, code, what):
    assert "harmless" not in TERMS.code(system, code), what


def test_minor_in_a_visit():
    codes = "S93.401A S80.01XA S61.211A J20.9 J02.9 N39.0 E86.0 E87.6 K52.9 K59.00 F10.10 I95.1 N18.31 J44.9 D64.9"
    assert [code for code in codes.split() if TERMS.code("icd10", code) & {"minor", "harmless"} != {"minor"}] == []


@pytest.mark.parametrize(
    ("codes", "what"),
    [
        ("M54.9 M54.6 M54.50 M54.2 R10.9 R10.13 R51.9 G43.909 R20.0", "pain or numbness that a dissection can cause"),
        ("R04.2 R60.0 M79.661 R09.1", "signs of embolism"),
        ("R11.10 R50.9 S09.90XA S00.83XA S20.219A", "vomiting, fever, and injury of the head or chest"),
        ("K29.01 K29.71 K20.91 K57.31 D62 D50.0", "bleeding"),
        ("J45.901 J45.21 J45.902 J44.1 J44.0 R05.4", "an attack of asthma or COPD, and cough syncope"),
        ("F32.2 F32.3 F33.2 F10.239 F10.129 F10.139", "severe depression, intoxication and withdrawal"),
        ("N18.5 N18.6 N10 E86.1 E87.5 I49.5 I49.01", "the graver neighbours of minor codes"),
    ],
)
def test_neither_harmless_nor_minor(codes, what):
    assert [code for code in codes.split() if TERMS.code("icd10", code) & {"minor", "harmless"}] == [], what


@pytest.mark.parametrize(
    ("system", "code", "concepts"),
    [
        ("icd10", "I48.92", "atrial_flutter"),
        ("icd10", "I48.91", "af_unspecified"),
        ("icd10", "I48.19", "af_persistent"),
        ("icd10", "I48.11", "af_longstanding_or_permanent"),
        ("icd10", "I48.21", "af_longstanding_or_permanent"),
        ("icd10", "I44.0", ""),  # first-degree block
        ("icd10", "I44.2", "heart_block"),
        ("icd10", "I47.10", "arrhythmia_history supraventricular_tachycardia"),
        ("icd10", "G45.4", ""),  # transient global amnesia
        ("icd10", "I13.0", "heart_failure hypertension ckd"),
        ("icd10", "Z86.73", "stroke_tia_history harmless"),
        ("icd10", "Z95.3", "valve_disease valve_surgery_status harmless tissue_valve"),
        ("icd10", "F17.211", "smoker_former harmless"),
        ("icd10", "D57.00", "sickle_cell anemia"),
        ("icd10", "D57.3", "minor"),  # sickle cell trait
        ("icd10", "C34.90", "cancer"),
        ("icd10", "C44.91", ""),  # basal cell carcinoma
        ("icd10", "I82.401", "venous_thrombosis"),
        ("icd10", "I82.501", "vte_history"),  # a chronic thrombosis
        ("icd10", "I82.811", ""),  # a superficial vein
        ("icd10", "F14.11", ""),  # cocaine use in remission
        ("icd10", "Z94.7", ""),  # a corneal graft
        ("cpt", "27447", "surgery"),
        ("cpt", "47562", "surgery"),
        ("cpt", "45378", "endoscopy"),
        ("cpt", "36415", ""),  # venipuncture
        ("cpt", "12001", ""),  # stitches
        ("cpt", "29125", ""),  # a splint
        ("cpt", "20610", ""),  # a joint injection
        ("cpt", "3074F", ""),  # a quality measure
        ("loinc", "1994-3", ""),  # ionized calcium
        ("loinc", "13969-1", ""),  # CK-MB
        ("loinc", "26508-2", ""),  # bands
        ("loinc", "2692-2", ""),  # a measured osmolality
        ("snomed", "15777000", ""),  # prediabetes
        ("snomed", "160303001", ""),  # diabetes in the family
        ("snomed", "60001007", ""),  # not pregnant
        ("snomed", "773996000", "transcatheter_valve"),
        ("snomed", "762247006", "af_unspecified preexcitation"),
        ("loinc", "4548-4", "hemoglobin_a1c"),
        ("loinc", "2161-8", ""),  # urine creatinine
        ("loinc", "2828-2", ""),  # urine potassium
        ("loinc", "2824-1", ""),  # potassium in red cells
        ("loinc", "2532-0", ""),  # lactate dehydrogenase
        ("loinc", "2520-5", ""),  # lactate in spinal fluid
        ("loinc", "8893-0", "peripheral_pulse"),  # a peripheral pulse misses beats in AF
        ("loinc", "8634-8", ""),  # uncorrected QT
        ("loinc", "2711-0", ""),  # venous saturation
        ("loinc", "10231-9", ""),  # right ventricular ejection fraction
        ("loinc", "33762-6", "nt_probnp"),
        ("loinc", "89579-7", "troponin_i high_sensitivity"),
        ("loinc", "48065-7", "d_dimer"),
        ("loinc", "48066-5", "d_dimer d_dimer_ddu"),
        ("rxnorm", "855332", "oral_anticoagulant vitamin_k_antagonist"),
        ("rxnorm", "310004", "dofetilide"),
        ("atc", "C07AA07", "sotalol rate_control"),
        ("atc", "C09DX04", ""),  # sacubitril with valsartan treats heart failure
        ("atc", "A10BK01", ""),  # and so may dapagliflozin
        (MIMIC + "d-labitems", "51222", "hemoglobin"),
        (MIMIC + "d-labitems", "50852", "hemoglobin_a1c"),
        (MIMIC + "d-labitems", "51082", ""),  # urine creatinine
        (MIMIC + "d-labitems", "51491", "minor_urinalysis"),  # urine pH
        (MIMIC + "diagnosis-icd9", "42731", "af_unspecified"),
    ],
)
def test_a_code_means_this_and_no_more(system, code, concepts):
    assert TERMS.code(system, code) == set(concepts.split())


def test_an_icd9_number_is_read_by_where_it_stands():
    shared_uri = "http://hl7.org/fhir/sid/icd-9-cm"
    assert TERMS.code(shared_uri, "3611", procedure=True) == {"cabg"}
    assert TERMS.code(shared_uri, "3611") == set()  # retinoschisis


@given(st.sampled_from([row for row in CODES if row["system"] in ("icd9", "icd10") and row["match"] != "exclude"]))
def test_dots_case_and_identifier_change_nothing(row):
    spellings = (row["code"], row["code"].replace(".", "").lower())
    assert all(row["concept"] in TERMS.code(uri, code) for uri in SYSTEMS[row["system"]] for code in spellings)


@pytest.mark.parametrize(
    ("text", "concepts"),
    [
        ("A-fib w/ RVR", "af_unspecified"),
        ("Weakness, Atrial fibrillation, Transfer", "harmless af_unspecified"),
        ("CP/SOB", "chest_pain breathlessness harmless"),
        ("? AORTIC DISECTION", "aortic_dissection"),
        ("s/p cardiac arrest", "cardiac_arrest"),
        ("SDH/SAH", "intracranial_bleeding"),
        ("Presyncope", "syncope"),
        ("Sinus Bradycardia", "sinus_rhythm"),
        ("Wide complex tachycardia", "ventricular_tachycardia"),
        ("Non-rebreather mask", "oxygen_device"),
    ],
)
def test_what_is_typed_at_triage(text, concepts):
    assert TERMS.label(text) == set(concepts.split())


@pytest.mark.parametrize(
    "text",
    [
        "L Weakness",
        "Weakness, left",
        "Hypertension, severe",
        "Chest pain, SI",
        "Lethargy",
        "No chest pain",
        "Paced Rhythm",
    ],
)
def test_a_label_that_may_hide_an_illness_keeps_an_unknown_part(text):
    assert any(not concepts for _, concepts in TERMS.label_parts(text))


@pytest.mark.parametrize(
    ("name", "concepts"),
    [
        ("ELIQUIS FTBL 2,5MG", "oral_anticoagulant direct_anticoagulant"),
        ("warfarin [Coumadin]", "oral_anticoagulant vitamin_k_antagonist"),
        ("Tikosyn 250 mcg", "dofetilide"),
        ("Aspir-81", "aspirin"),
        ("Heparin Flush (10 units/ml)", ""),
        ("diclofenac sodium 1 % topical gel", ""),
        ("ibuprofen 200 mg liquid gel capsule", "nsaid other_route"),
        ("insulin syringe-needle U-100", ""),
        ("insulin glargine 100 UNT/ML Prefilled Syringe", "insulin"),
        ("Lidocaine 1%/Epinephrine 1:100000", ""),
        ("EPINEPHrine 0.3 mg auto-injector", ""),
        ("Norepinephrine", "inotrope"),
        ("Nystatin", ""),
        ("Silver nitrate", ""),
        ("sacubitril-valsartan", ""),
        ("Jardiance", ""),
        ("Atropine 0.5 mg", "rescue_drug"),
        ("atropine 1% ophthalmic solution", ""),
        ("diphenoxylate-atropine", ""),
        ("atropine-hyoscyamine-PHENobarbital-scopolamine", ""),
        ("buprenorphine-naloxone", "opioid"),
        ("Digoxin immune Fab", "rescue_drug"),
        ("Sprintec 28", "estrogen"),
        ("estradiol 0.01% vaginal cream", ""),
        ("fluticasone propionate", ""),
    ],
)
def test_drug_names(name, concepts):
    assert TERMS.drugs.find(name)[0] == set(concepts.split())


@pytest.mark.parametrize(
    ("name", "concepts"),
    [
        ("CT Angiogram Chest", "imaging ct_pulmonary_angiogram"),
        ("CTA chest, aortic dissection protocol", "imaging"),
        ("CTA coronary arteries", "imaging cardiac_test ischemia_test"),
        ("EKG 12-lead", "ecg"),
        ("Blood culture x2", "laboratory"),
        ("Troponin T, 3 hour", "laboratory troponin"),
        ("Inpatient consult to Cardiology", "consult cardiology_referral"),
        ("Place patient in observation", "admission observation_order"),
        ("Low sodium diet", ""),
        ("Continuous ECG monitoring", ""),
        ("Outpatient stress test", "ischemia_test"),
    ],
)
def test_order_names(name, concepts):
    assert TERMS.order_words(name) == set(concepts.split())


def test_names_and_drug_classes_agree_on_real_anticoagulants(shared):
    with gzip.open(shared / "data/bulk/mimic-iv-demo/MimicMedicationStatementED.ndjson.gz") as file:
        drugs = [json.loads(line)["medicationCodeableConcept"] for line in file]
    by_class = [
        d for d in drugs if any("oral_anticoagulant" in TERMS.code(c["system"], c["code"]) for c in d.get("coding", ()))
    ]
    assert len(by_class) == 35
    assert [drug["text"] for drug in by_class if "oral_anticoagulant" not in TERMS.drugs.find(drug["text"])[0]] == []


def test_local_codes_match_in_any_letter_case_unless_the_site_tells_the_cases_apart():
    codes = {"Hgb": "hemoglobin", "Na": "sodium", "NA": "harmless"}
    terms = Terminology(MapperOptions(local_codes={"urn:lab": codes}))
    found = [terms.code("urn:lab", code) for code in ("HGB", "hgb", "Na", "NA", "na")]
    assert found == [{"hemoglobin"}, {"hemoglobin"}, {"sodium"}, {"harmless"}, set()]
    assert "Hgb" in terms.codes_of(frozenset({"hemoglobin"}))


def test_a_measure_with_no_standard_code_can_be_given_a_local_one():
    assert Terminology(MapperOptions(local_codes={"urn:scores": {"W": "ciwa"}})).code("urn:scores", "W") == {"ciwa"}


def test_one_sites_codes_and_systems_reach_no_other_terminology():
    loinc = "http://loinc.org"
    site = Terminology(MapperOptions(local_codes={loinc: {"2823-3": "ciwa"}}, system_aliases={"urn:lab": "loinc"}))
    other = Terminology(MapperOptions())
    assert site.code("urn:lab", "2823-3") == {"potassium", "ciwa"}
    assert (other.code(loinc, "2823-3"), other.code("urn:lab", "2823-3")) == ({"potassium"}, set())
