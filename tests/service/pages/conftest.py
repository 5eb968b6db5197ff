from datetime import UTC, datetime, timedelta

import pytest

from tests.service.caller import resources
from tests.service.pages.browser import launch
from tests.service.pages.smart_ehr import CLIENT_ID, SmartEhr


class Ward:
    """An EHR that holds one sample patient, and the service that it calls."""

    def __init__(self, ehr, start, patient, **settings):
        self.ehr, self.patient = ehr, patient
        ehr.resources += resources(patient)
        self.service = start(**{"fhir_servers": ehr.url, "smart_client_id": CLIENT_ID} | settings)
        self.http = self.service.http

    def review(self):
        return launch(self.http, self.ehr, self.patient)

    def cards(self, **options):
        request = self.service.request(self.ehr, prefetch=False, patientId=self.patient)
        return self.service.cards(request, **options)

    def chart(self, kind, minutes_ago=0, **members):
        """Adds an entry to this visit."""
        [visit] = [e for e in self.ehr.held("Encounter") if e["status"] == "in-progress"]
        when = (datetime.now(UTC) - timedelta(minutes=minutes_ago)).isoformat()
        entry = {
            "resourceType": kind,
            "id": f"added-{len(self.ehr.resources)}",
            "subject": {"reference": f"Patient/{self.patient}"},
            "encounter": {"reference": f"Encounter/{visit['id']}"},
            "recordedDate" if kind == "Condition" else "effectiveDateTime": when,
        }
        self.ehr.resources.append(entry | members)

    def measure(self, loinc, value, unit, category="laboratory", minutes_ago=0):
        self.chart(
            "Observation",
            minutes_ago,
            status="final",
            category=[{"coding": [{"code": category}]}],
            code={"coding": [{"system": "http://loinc.org", "code": loinc}]},
            valueQuantity={"value": value, "unit": unit},
        )

    def saved_answers(self):
        written = [r for r in self.ehr.writes if r["resourceType"] == "QuestionnaireResponse"]
        return [{item["linkId"]: item["answer"][0] for item in response["item"]} for response in written]


@pytest.fixture
def ehr():
    with SmartEhr() as server:
        yield server


@pytest.fixture
def ward(ehr, start):
    return lambda patient="af-needs-answers", **settings: Ward(ehr, start, patient, **settings)
