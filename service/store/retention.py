"""Removes what has expired or outlived the retention period."""

import time

from sqlalchemy import Connection, select

from service.store import tables
from service.store.database import stored_format

BATCH = 200  # Small enough that feedback never waits long for SQLite's one write lock.
CLOCK_SKEW_SECONDS = 300  # A machine with a fast clock must not forget a token that another would still accept.


def purge_some(connection: Connection, retention_days: int) -> int:
    """Remove up to a batch from each table, and return how many rows went. A call takes its cards with it."""
    stored_format(connection)  # Another machine may have upgraded the store since this one started.
    now = time.time()
    oldest, expired = now - retention_days * 86_400, now - CLOCK_SKEW_SECONDS
    removed = 0
    for column, limit in (
        (tables.calls.c.time, oldest),
        (tables.feedback.c.received, oldest),
        (tables.answers.c.time, oldest),
        (tables.used_tokens.c.expires, expired),
        (tables.vault.c.expires, expired),
        (tables.actions.c.expires, expired),
    ):
        table = column.table
        batch = select(table.c.id).where(column < limit).limit(BATCH).with_for_update(skip_locked=True)
        removed += connection.execute(table.delete().where(table.c.id.in_(batch))).rowcount
    return removed
