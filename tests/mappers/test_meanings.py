"""What a name in free words means, alone or beside a code."""

import pytest

from mappers import resources as fhir
from mappers.meanings import meanings_in
from mappers.names import is_namesake
from mappers.units import MEASURES
from tests.patients import TERMINOLOGY


def meaning(text, code="", procedure=False):
    system, _, code = code.partition("|")
    coding = (fhir.Coding(system=system, code=code),) if code else ()
    meanings = meanings_in(TERMINOLOGY)
    return (meanings.of_procedure if procedure else meanings.of_code)[fhir.Concept(text=text, coding=coding)]


@pytest.mark.parametrize(
    ("text", "hints"),
    [
        ("CP x 2 days", "chest_pain"),
        ("CP x 2 days, no SOB", "chest_pain"),
        ("chest tightness without shortness of breath", "chest_pain"),
        ("Passed out at church, denies head strike", "syncope"),
        ("Fall w/o loss of consciousness", ""),
        ("Denies chest pain or SOB", ""),
        ("Mother fainted", ""),
        ("Anxiety, CAD s/p stent", "coronary_disease"),
        ("Pacemaker, CAD s/p stent", "coronary_disease"),
        ("Hx of DVT 2019", "vte_history"),
        ("h/o breast cancer 2009", "cancer_history"),
        ("Stage IV lung cancer on chemo", "cancer cancer_treatment"),
        ("Known sickle cell trait", ""),
    ],
)
def test_what_free_words_suggest(text, hints):
    assert meaning(text).hints == set(hints.split())


def test_a_broad_code_does_not_hide_its_text():
    assert meaning("AS, s/p mechanical AVR in 2010", "icd10|I35.0").hints == {"mechanical_valve"}
    assert meaning("Type 1 Brugada ECG", "icd10|I49.8").hints == {"brugada"}
    assert "pci" in meaning("Left heart cath with PCI", "cpt|93458", procedure=True).hints


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("POC K (i-STAT)", "potassium"),
        ("iSTAT TCO2", "bicarbonate"),
        ("AST (SGOT)", "liver_enzyme"),
        ("Blood Urea Nitrogen", "urea"),
        ("PT / INR", "inr"),
        ("CIWA-Ar Total Score", "ciwa"),
        ("Calcium, total", "calcium"),
        ("Calcium, ionized", ""),
        ("POC Calcium", ""),
        ("CK-MB", ""),
        ("Bilirubin, direct", ""),
    ],
)
def test_what_a_name_measures(name, measure):
    assert meaning(name).measure == measure


def test_a_dipstick_or_a_smear_is_not_the_blood_test():
    assert is_namesake("bilirubin", "Negative")
    assert is_namesake("platelets", "Adequate")
    assert not is_namesake("bilirubin", "<0.2 mg/dL")
    assert not is_namesake("platelets", "Clumped")


def test_cells_in_another_fluid_are_not_a_blood_count():
    assert meaning("RBC").concepts == {"red_cell_count"}
    assert meaning("RBC", "loinc|13945-1").concepts == set()
    assert meaning("Lymphocytes, CSF").concepts == set()


@pytest.mark.parametrize(
    ("measure", "value", "unit", "expected"),
    [
        ("magnesium", 0.5, "mmol/L", 1.2),
        ("magnesium", 1, "mEq/L", 1.2),
        ("calcium", 2.5, "mmol/L", 10),
        ("urea", 7.1, "mmol/L", 19.9),
        ("albumin", 35, "g/L", 3.5),
        ("platelets", 150000, "/uL", 150),
        ("platelets", 150, "×10⁹/L", 150),
        ("platelets", 150, "10*3/µL", 150),
        ("egfr", 60, "mL/min/{1.73_m2}", 60),
        ("egfr", 60, "mL/min/1.73 m²", 60),
        ("lipase", 1, "µkat/L", 60),
        ("nihss", 2, "{score}", 2),
        ("qrs_axis", -30, "°", -30),
        ("pr_interval", 0.16, "s", 160),
    ],
)
def test_units_as_they_are_charted(measure, value, unit, expected):
    assert MEASURES[measure].convert(value, unit) == pytest.approx(expected, abs=0.05)
