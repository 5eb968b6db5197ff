"""Lets each JWT be used once."""

import heapq
import threading
import time

from sqlalchemy import Connection

from service.store.database import Database, log
from service.store.errors import StoreUnavailable
from service.store.records import digest
from service.store.tables import used_tokens


class UsedTokens:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._insert = database.backend.insert_new(used_tokens).returning(used_tokens.c.id)
        self._lock = threading.Lock()
        self._seen: set[str] = set()
        self._by_expiry: list[tuple[float, str]] = []
        self._shared = True

    def claim(self, issuer: str, token_id: str, expires: float) -> bool:
        """False for a replay. While the store is down, only a replay to this worker is noticed."""
        key = digest(issuer, token_id)
        if not self._claim_here(key, expires):
            return False

        def insert(connection: Connection) -> bool:
            return connection.scalar(self._insert, {"id": key, "expires": expires}) is not None

        try:
            fresh = self._database.run_for_card(insert)
        except StoreUnavailable:
            if self._shared:
                log.error("replayed tokens are refused per worker only, until the store is back")
            self._shared = False
            self._database.on_fault("replay_unshared")
            return True
        self._shared = True
        return fresh

    def _claim_here(self, key: str, expires: float) -> bool:
        now = time.time()
        with self._lock:
            while self._by_expiry and self._by_expiry[0][0] < now:
                self._seen.remove(heapq.heappop(self._by_expiry)[1])
            if key in self._seen:
                return False
            self._seen.add(key)
            heapq.heappush(self._by_expiry, (expires, key))
            return True
