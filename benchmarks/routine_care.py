"""The everyday tests, diagnoses, drugs and procedures that fill a made-up history."""

from typing import NamedTuple


class Test(NamedTuple):
    loinc: str
    name: str
    unit: str
    low: float
    high: float


SYSTOLIC = Test("8480-6", "Systolic blood pressure", "mm[Hg]", 112, 138)
DIASTOLIC = Test("8462-4", "Diastolic blood pressure", "mm[Hg]", 66, 86)
PRESSURE = Test("85354-9", "Blood pressure", "", 0, 0)
BEDSIDE: tuple[Test, ...] = (
    Test("8867-4", "Heart rate", "/min", 66, 84),
    PRESSURE,
    Test("9279-1", "Respiratory rate", "/min", 13, 18),
    Test("59408-5", "Oxygen saturation by pulse oximetry", "%", 96, 100),
    Test("8310-5", "Body temperature", "Cel", 36.4, 37.1),
)
BODY = (
    Test("29463-7", "Body weight", "kg", 78, 84),
    Test("8302-2", "Body height", "cm", 179, 181),
    Test("39156-5", "Body mass index", "kg/m2", 24, 26),
    Test("72514-3", "Pain score", "{score}", 0, 2),
)
PANELS = {
    ("58410-2", "Complete blood count"): (
        Test("718-7", "Hemoglobin", "g/dL", 13.9, 15.1),
        Test("4544-3", "Hematocrit", "%", 41, 46),
        Test("6690-2", "White cell count", "10*3/uL", 4.5, 10.5),
        Test("789-8", "Red cell count", "10*6/uL", 4.5, 5.8),
        Test("777-3", "Platelet count", "10*3/uL", 160, 380),
        Test("787-2", "Mean cell volume", "fL", 82, 98),
        Test("785-6", "Mean cell hemoglobin", "pg", 27.5, 32.5),
    ),
    ("51990-0", "Basic metabolic panel"): (
        Test("2947-0", "Sodium", "mmol/L", 136, 144),
        Test("6298-4", "Potassium", "mmol/L", 3.7, 4.9),
        Test("2069-3", "Chloride", "mmol/L", 99, 107),
        Test("20565-8", "Carbon dioxide", "mmol/L", 23, 29),
        Test("6299-2", "Urea nitrogen", "mg/dL", 8, 20),
        Test("38483-4", "Creatinine", "mg/dL", 0.8, 1.0),
        Test("2339-0", "Glucose", "mg/dL", 74, 106),
        Test("49765-1", "Calcium", "mg/dL", 8.6, 10.2),
    ),
    ("24323-8", "Comprehensive metabolic panel"): (
        Test("1742-6", "Alanine aminotransferase", "U/L", 10, 40),
        Test("1920-8", "Aspartate aminotransferase", "U/L", 10, 38),
        Test("6768-6", "Alkaline phosphatase", "U/L", 45, 115),
        Test("1975-2", "Total bilirubin", "mg/dL", 0.2, 1.1),
        Test("1751-7", "Albumin", "g/dL", 3.6, 4.9),
    ),
    ("57698-3", "Lipid panel"): (
        Test("2093-3", "Total cholesterol", "mg/dL", 140, 199),
        Test("2571-8", "Triglycerides", "mg/dL", 60, 149),
        Test("18262-6", "LDL cholesterol", "mg/dL", 70, 125),
        Test("2085-9", "HDL cholesterol", "mg/dL", 42, 70),
    ),
}
DIAGNOSES = (
    ("195662009", "Acute viral pharyngitis"),
    ("444814009", "Viral sinusitis"),
    ("10509002", "Acute bronchitis"),
    ("73595000", "Stress"),
    ("15777000", "Prediabetes"),
    ("301011002", "Urinary tract infection"),
    ("43878008", "Streptococcal sore throat"),
    ("57676002", "Joint pain"),
    ("84229001", "Fatigue"),
)
DRUGS = (
    ("314231", "Simvastatin 10 mg tablet"),
    ("351109", "Budesonide 0.25 mg/mL inhalation suspension"),
    ("351137", "Albuterol 0.21 mg/mL inhalation solution"),
    ("206905", "Ibuprofen 400 mg tablet"),
    ("313782", "Acetaminophen 325 mg tablet"),
    ("311989", "Nitrofurantoin 5 mg/mL suspension"),
    ("562251", "Amoxicillin 250 mg and clavulanate 125 mg tablet"),
    ("849574", "Naproxen 220 mg tablet"),
)
PROCEDURES = (
    ("398171003", "Hearing examination"),
    ("171207006", "Depression screening"),
    ("430193006", "Medication reconciliation"),
    ("710841007", "Assessment of anxiety"),
    ("229064008", "Movement therapy"),
    ("5880005", "Physical examination"),
)
