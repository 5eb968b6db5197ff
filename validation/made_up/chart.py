"""Writes one made-up patient's chart as FHIR R4 resources."""

from datetime import datetime, timedelta
from typing import Any

Json = dict[str, Any]

DAY = 24 * 60
YEAR = 365.25 * DAY

LOINC = "http://loinc.org"
SNOMED = "http://snomed.info/sct"
RXNORM = "http://www.nlm.nih.gov/research/umls/rxnorm"
HL7 = "http://terminology.hl7.org/CodeSystem/"

# name: (unit, LOINC codes). The FHIR vital signs profile wants 2708-6 on every saturation.
MEASURES = {
    "Heart rate": ("/min", "8867-4"),
    "Respiratory rate": ("/min", "9279-1"),
    "Oxygen saturation": ("%", "2708-6", "59408-5"),
    "Temperature": ("Cel", "8310-5"),
    "Hemoglobin": ("g/dL", "718-7"),
    "Creatinine": ("mg/dL", "2160-0"),
    "Potassium": ("mmol/L", "2823-3"),
    "BNP": ("pg/mL", "30934-4"),
    "Troponin T": ("ng/L", "67151-1"),
}


def concept(system: str, *codes: str, text: str | None = None) -> Json:
    return ({"text": text} if text else {}) | {"coding": [{"system": system, "code": code} for code in codes]}


def quantity(value: float, unit: str) -> Json:
    return {"value": value, "unit": unit, "system": "http://unitsofmeasure.org", "code": unit}


class MadeUpChart:
    """Times are minutes after `origin`. Whatever is added after `visit` belongs to that visit."""

    def __init__(self, patient_id: str, origin: datetime, *, age: int, sex: str) -> None:
        self.patient_id = patient_id
        self.origin = origin
        self.encounter_id: str | None = None
        patient = {
            "resourceType": "Patient",
            "id": patient_id,
            "meta": {"security": [{"system": HL7 + "v3-ActReason", "code": "HTEST"}]},
            "name": [{"family": "Made-Up"}],
            "gender": sex,
            "birthDate": self.time(-(age + 0.5) * YEAR)[:10],
        }
        self.resources: list[Json] = [patient]

    def time(self, minutes: float) -> str:
        return f"{self.origin + timedelta(minutes=minutes):%Y-%m-%dT%H:%M:%SZ}"

    def add(self, kind: str, **fields: Any) -> Json:
        resource = {"resourceType": kind, "id": f"{self.patient_id}-{len(self.resources)}", **fields}
        resource["subject"] = {"reference": f"Patient/{self.patient_id}"}
        if self.encounter_id and kind != "Encounter":
            link = "context" if kind == "MedicationStatement" else "encounter"
            resource[link] = {"reference": f"Encounter/{self.encounter_id}"}
        self.resources.append(resource)
        return resource

    def visit(self, setting: str, start: float, end: float | None = None) -> str:
        period = {"start": self.time(start)} | ({} if end is None else {"end": self.time(end)})
        fields = {"class": {"system": HL7 + "v3-ActCode", "code": setting}, "period": period}
        encounter_id: str = self.add("Encounter", status="in-progress" if end is None else "finished", **fields)["id"]
        self.encounter_id = encounter_id
        return encounter_id

    def diagnosis(self, at: float, name: str, code: str) -> Json:
        category = "encounter-diagnosis" if self.encounter_id else "problem-list-item"
        return self.add(
            "Condition",
            code=concept(SNOMED, code, text=name),
            recordedDate=self.time(at),
            clinicalStatus=concept(HL7 + "condition-clinical", "active"),
            category=[concept(HL7 + "condition-category", category)],
        )

    def home_drug(self, since: float, name: str, code: str) -> Json:
        return self.add(
            "MedicationStatement",
            medicationCodeableConcept=concept(RXNORM, code, text=name),
            status="active",
            effectivePeriod={"start": self.time(since)},
        )

    def observation(self, at: float, category: str, code: Json, **value: Any) -> Json:
        return self.add(
            "Observation",
            code=code,
            **value,
            effectiveDateTime=self.time(at),
            status="final",
            category=[concept(HL7 + "observation-category", category)],
        )

    def measure(self, at: float, category: str, name: str, value: float, **fields: Any) -> Json:
        unit, *codes = MEASURES[name]
        code = concept(LOINC, *codes, text=name)
        return self.observation(at, category, code, valueQuantity=quantity(value, unit), **fields)

    def vital_signs(
        self, at: float, *, pulse: int, pressure: tuple[int, int], breaths: int, saturation: int, celsius: float
    ) -> None:
        self.measure(at, "vital-signs", "Heart rate", pulse)
        parts = [
            {"code": concept(LOINC, code), "valueQuantity": quantity(value, "mm[Hg]")}
            for code, value in zip(("8480-6", "8462-4"), pressure, strict=True)
        ]
        self.observation(at, "vital-signs", concept(LOINC, "85354-9", text="Blood pressure"), component=parts)
        self.measure(at, "vital-signs", "Respiratory rate", breaths)
        self.measure(at, "vital-signs", "Oxygen saturation", saturation)
        self.measure(at, "vital-signs", "Temperature", celsius)

    def laboratory(self, at: float, name: str, value: float, *, wait: float, limit: float | None = None) -> Json:
        """A sample drawn at `at`, whose result comes `wait` minutes later."""
        reference = {"referenceRange": [{"high": quantity(limit, MEASURES[name][0])}]} if limit else {}
        return self.measure(at, "laboratory", name, value, **reference, issued=self.time(at + wait))

    def answers(self, at: float, pathway: str, **answers: bool | int | str) -> Json:
        fields = {bool: "valueBoolean", int: "valueInteger", str: "valueString"}
        return self.add(
            "QuestionnaireResponse",
            questionnaire=f"urn:cardiac-cds:questionnaire:{pathway}",
            status="completed",
            authored=self.time(at),
            item=[{"linkId": name, "answer": [{fields[type(value)]: value}]} for name, value in answers.items()],
        )
