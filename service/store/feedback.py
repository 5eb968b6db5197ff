"""What clinicians did with the cards."""

import json
import time
from collections.abc import Iterable
from typing import Any

from service.store.database import Database
from service.store.records import Feedback, digest, storable
from service.store.tables import feedback

MAX_CARD_ID = 200  # Ours are UUIDs. The column is indexed, and PostgreSQL limits the size of an index entry.


def card_key(uuid: str) -> str:
    """Some EHRs send a UUID back in capitals."""
    return storable(uuid.strip().lower())[:MAX_CARD_ID]


def record_feedback(database: Database, items: Iterable[Feedback]) -> int:
    """Store all of `items` or none, and return how many were new."""
    received = time.time()
    # In key order, so that two batches that overlap cannot deadlock.
    rows = sorted((_row(item, received) for item in items), key=lambda row: row["id"])
    if not rows:
        return 0
    insert = database.backend.insert_new(feedback).returning(feedback.c.id)
    return database.run(lambda connection: len(connection.execute(insert, rows).all()))


def _row(item: Feedback, received: float) -> dict[str, Any]:
    said = {
        "client": storable(item.client),
        "card": card_key(item.card),
        "outcome": item.outcome,
        "time": float(item.time),
        "suggestions": json.dumps(sorted(set(item.suggestions))),
        "reason_system": storable(item.reason_system),
        "reason_code": storable(item.reason_code),
        "comment": storable(item.comment),
    }
    return {"id": digest(*said.values()), "received": received, "service": storable(item.service), **said}
