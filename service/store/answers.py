"""A clinician's answers, kept here when the EHR will not take them."""

import time
from dataclasses import asdict, astuple, dataclass

from sqlalchemy import select

from service.store.database import Database
from service.store.records import digest, storable
from service.store.tables import answers

LOOK_BACK_SECONDS = 30 * 86_400  # No pathway heeds an older answer.


@dataclass(frozen=True)
class Owner:
    """A patient id means nothing without its server, and one client never sees what another's users said."""

    client: str
    fhir_server: str
    patient_id: str


@dataclass(frozen=True)
class Kept:
    encounter_id: str | None
    response: bytes


class Answers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(self, owner: Owner, encounter_id: str | None, response: bytes) -> None:
        """Durably keep a QuestionnaireResponse, given as JSON. The same one twice is kept once."""
        key, text = digest(*astuple(owner)), response.decode()
        row = {name: storable(value) for name, value in asdict(owner).items()} | {
            "id": digest(key, encounter_id, text),
            "owner": key,
            "time": time.time(),
            "encounter_id": encounter_id and storable(encounter_id),
            "response": text,
        }
        insert = self._database.backend.insert_new(answers)
        self._database.run(lambda connection: connection.execute(insert, row))

    def find(self, owner: Owner) -> list[Kept]:
        """The recent answers of every visit, oldest first: which visit is open is known only once the chart is read."""
        query = (
            select(answers.c.encounter_id, answers.c.response)
            .where(answers.c.owner == digest(*astuple(owner)), answers.c.time >= time.time() - LOOK_BACK_SECONDS)
            .order_by(answers.c.time)
        )
        rows = self._database.run_for_card(lambda connection: connection.execute(query).all(), write=False)
        return [Kept(row.encounter_id, row.response.encode()) for row in rows]
