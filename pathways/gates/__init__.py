"""The gates that every discharge suggestion must pass. They stand apart from the models, which can miss danger."""

from collections.abc import Callable, Iterable

from mappers.facts import YEAR
from mappers.queries import Need
from pathways.assessment import Finding
from pathways.concepts import OXYGEN_MEASURES, TROPONINS, VITAL_SIGNS
from pathways.gates import (
    completeness,
    confirmations,
    diagnoses,
    pending,
    qt_drugs,
    recent,
    results,
    treatment,
    vital_signs,
)
from pathways.pathway import Workup
from pathways.sources import DOSES, DRUG_LISTS, ORDERS, PROCEDURES, REPORTS, observed

# In the order in which a card names them.
TITLES = {
    "troponin": "Troponin",
    "rhythm": "Rhythm and ECG",
    "other-diagnosis": "Other diagnoses",
    "abnormal-result": "Results",
    "incomplete-chart": "Chart complete",
    "heart-rate": "Heart rate",
    "blood-pressure": "Blood pressure",
    "oxygen": "Oxygen",
    "breathing": "Breathing",
    "temperature": "Temperature",
    "active-treatment": "Treatment finished",
    "other-pathway": "Other assessments",
    "stale-vitals": "Vital signs current",
    "work-pending": "Work-up finished",
    "recent-procedure": "Recent procedures and visits",
    "qt-drug": "QT-lengthening drugs",
    "anticoagulation": "Anticoagulation",
    "confirmation": "Your confirmations",
}
# The others depend on which pathways apply, so `discharge.py` supplies them.
CHECKS: dict[str, Callable[[Workup], Iterable[Finding]]] = {
    "troponin": results.troponin,
    "rhythm": diagnoses.rhythm,
    "abnormal-result": results.abnormal_result,
    "incomplete-chart": completeness.incomplete_chart,
    "heart-rate": vital_signs.heart_rate,
    "blood-pressure": vital_signs.blood_pressure,
    "oxygen": vital_signs.oxygen,
    "breathing": vital_signs.breathing,
    "temperature": vital_signs.temperature,
    "active-treatment": treatment.active_treatment,
    "stale-vitals": vital_signs.stale_vitals,
    "work-pending": pending.work_pending,
    "recent-procedure": recent.recent_procedure,
    "qt-drug": qt_drugs.qt_drug,
    "confirmation": confirmations.unconfirmed,
}
NEEDS: tuple[Need, ...] = (
    *DRUG_LISTS,
    DOSES,
    PROCEDURES,
    ORDERS,
    REPORTS,
    # By code as well, since EHRs file these under many categories.
    observed(*VITAL_SIGNS, "blood_pressure_panel", *TROPONINS, *OXYGEN_MEASURES, *completeness.GATED_RESULTS),
    observed("oxygen_delivery_method", "oxygen_therapy", "coma_score"),
    observed("qtc", "heart_rhythm", "lvef", "chest_radiograph"),
    # A fall or a rise shows only against the value from before the visit.
    observed("hemoglobin", "creatinine", "pregnancy_status", "pregnancy_test", "ecg", look_back=YEAR),
)


def untested(workup: Workup) -> set[str]:
    """The gates with nothing to read. Passing one must not look like a normal result."""
    case = workup.case
    read_an_ecg = any(workup.told.given(name) for name in ("ecg_reassuring", "qtc_ms", "heart_ecg"))
    tested = {
        "troponin": any(map(case.warnings, TROPONINS)) or workup.told.given("troponin_ratio"),
        "rhythm": case.tracings or case.warnings("qtc") or read_an_ecg,
    }
    return {code for code, found in tested.items() if not found}
