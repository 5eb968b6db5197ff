import json
from datetime import UTC, datetime, timedelta

import pytest

from service.config.settings import Settings
from service.ehr import client, transport
from service.store.tables import metadata
from service.web.app import create_app
from service.web.runtime import runtime
from tests.service.caller import PUBLIC_URL, Caller, resources
from tests.service.pages.browser import launch
from tests.service.pages.smart_ehr import CLIENT_ID, SmartEhr

SPRAIN = {"coding": [{"system": "http://hl7.org/fhir/sid/icd-10-cm", "code": "S93.401A"}], "text": "Sprain"}


class Ward:
    """An EHR that holds one sample patient, and the service that it calls."""

    def __init__(self, ehr, service, patient):
        self.ehr, self.service, self.http, self.patient = ehr, service, service.http, patient
        ehr.resources += resources(patient)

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


@pytest.fixture(scope="module")
def ehr():
    with SmartEhr() as server:
        yield server


@pytest.fixture
def quick_searches(ehr, monkeypatch):
    """The EHR answers a sound search without a socket, since each page takes some twenty.

    Launches, reads, writes and faults still go by HTTP, and so does everything in the tests that do not ask for this.
    """

    def send(method, url, *, headers, **options):
        target = url.removeprefix(f"{ehr.url}/")
        if method != "GET" or target == url or "?" not in target or ehr.faults or "Authorization" not in headers:
            return transport.send(method, url, headers=headers, **options)
        ehr.calls.append(target)
        ehr.headers.append(headers)
        return transport.Reply(url, 200, {}, json.dumps(ehr.answer(target)).encode())

    monkeypatch.setattr(client, "send", send)


@pytest.fixture(scope="module")
def usual_app(ehr, tmp_path_factory):
    """Shared by the tests that change no setting, since a new app costs more than most of them do."""
    store = f"sqlite:///{tmp_path_factory.mktemp('pages') / 'store.db'}"
    app = create_app(Settings(public_url=PUBLIC_URL, database_url=store, **registered_with(ehr)))
    yield app
    runtime(app).store.close()


def registered_with(ehr):
    return {"fhir_servers": ehr.url, "smart_client_id": CLIENT_ID}


@pytest.fixture
def ward(ehr, usual_app, start):
    def build(patient="af-needs-answers", **settings):
        return Ward(ehr, start(**registered_with(ehr) | settings) if settings else Caller(usual_app), patient)

    yield build
    ehr.reset()
    store = runtime(usual_app).store
    store.flush()
    store.database.run(lambda connection: [connection.execute(table.delete()) for table in metadata.sorted_tables])
