"""Groups of concepts that several pathways and gates speak of."""


def group(*concepts: str) -> frozenset[str]:
    return frozenset(concepts)


AF = group(
    "af_paroxysmal",
    "af_persistent",
    "af_longstanding_or_permanent",
    "af_chronic_unspecified",
    "af_unspecified",
    "atrial_flutter",
)
SINUS = group("sinus_rhythm")
ISCHEMIC_ECG = group("st_elevation", "ecg_ischemia")
IMAGING = group("imaging", "chest_radiograph")
ACUTE_RADIOGRAPH = group("radiograph_acute", "pneumonia", "heart_failure_acute")
HEART_FAILURE = group("heart_failure", "heart_failure_acute")
VENTRICULAR_ARRHYTHMIA = group("ventricular_tachycardia", "ventricular_fibrillation")

INFARCTION = group("acute_mi", "mi_unspecified")
CHEST_PAIN = INFARCTION | group("chest_pain", "acs_unstable_angina")
REVASCULARIZATION = group("pci", "cabg")
REVASCULARIZED = REVASCULARIZATION | group("pci_status", "cabg_status")
EVER_INFARCTION = INFARCTION | group("old_mi")
CORONARY = (
    EVER_INFARCTION | REVASCULARIZED | group("coronary_disease", "acs_unstable_angina", "ischemic_cardiomyopathy")
)

VALVE_DISEASE = group("valve_disease", "aortic_stenosis", "mitral_stenosis", "endocarditis")

STROKE = group("stroke_ischemic", "stroke_unspecified", "intracranial_bleeding")
EVER_ISCHEMIC_STROKE = group("stroke_ischemic", "stroke_unspecified", "stroke_history", "stroke_tia_history", "tia")
EMBOLISM = group("pulmonary_embolism", "systemic_embolism")
VENOUS_CLOT = group("pulmonary_embolism", "venous_thrombosis")
MAJOR_BLEED = group("gi_bleeding", "intracranial_bleeding", "other_major_bleeding")
ARREST = group("cardiac_arrest")

CARDIOVERSION = group("electrical_cardioversion", "drug_cardioversion")
SCORED_SURGERY = group("cabg", "valve_surgery", "thoracic_aortic_surgery")
CARDIAC_SURGERY = SCORED_SURGERY | group("other_cardiac_surgery")
ANTICOAGULANTS = group("oral_anticoagulant", "lmwh")  # those that a patient takes at home
QT_DRUGS = group("sotalol", "dofetilide")
TROPONINS = group("troponin_t", "troponin_i", "troponin")
VITAL_SIGNS = group("heart_rate", "systolic_bp", "respiratory_rate", "spo2", "temperature")
OXYGEN_MEASURES = group("oxygen_flow", "oxygen_fraction")
