"""Makes an action happen once, however often and through whichever worker it is asked for."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, select

from service.store.database import Database
from service.store.errors import StoreUnavailable
from service.store.records import digest
from service.store.tables import actions

LEASE_SECONDS = 30.0  # After this, a worker that began an action is taken to have died.
REMEMBER_SECONDS = 86_400
POLL_SECONDS = 0.1


class Once:
    def __init__(self, database: Database) -> None:
        self._database = database

    def run(self, key: str, action: Callable[[], Any]) -> Any:
        """Return the JSON result of the first `action` run under `key`, waiting for it if it is under way.

        An action that raises has not happened, and the next caller runs it. An action must end within the lease.
        """
        row_id = digest(key)
        row = actions.c.id == row_id

        def begin(connection: Connection) -> tuple[bool, str | None]:
            now = time.time()
            connection.execute(actions.delete().where(row, actions.c.expires < now))
            insert = self._database.backend.insert_new(actions).values(id=row_id, expires=now + LEASE_SECONDS)
            ours = connection.scalar(insert.returning(actions.c.id)) is not None
            return ours, connection.scalar(select(actions.c.result).where(row))

        while True:
            ours, earlier = self._database.run(begin)
            if ours:
                break
            if earlier is not None:
                return json.loads(earlier)
            time.sleep(POLL_SECONDS)

        ending: Any = actions.delete().where(row)
        try:
            result = json.dumps(action())
            ending = actions.update().where(row).values(result=result, expires=time.time() + REMEMBER_SECONDS)
        finally:
            # The caller must hear how the action went, even if the store has just failed; that fault is logged.
            with suppress(StoreUnavailable):
                self._database.run(lambda connection: connection.execute(ending))
        return json.loads(result)
