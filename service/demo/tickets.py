"""Things that are handed out under an unguessable name, and forgotten in time."""

import secrets
import threading
from time import monotonic
from typing import Generic, TypeVar

Held = TypeVar("Held")
MOST_TICKETS = 2000


class Tickets(Generic[Held]):
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds
        self._held: dict[str, tuple[float, Held]] = {}
        self._lock = threading.Lock()

    def issue(self, value: Held) -> str:
        ticket = secrets.token_urlsafe(32)
        with self._lock:
            self._held[ticket] = (monotonic() + self.seconds, value)
            if len(self._held) > MOST_TICKETS:
                del self._held[next(iter(self._held))]
        return ticket

    def get(self, ticket: str) -> Held | None:
        return self._unexpired(self._held.get(ticket))

    def take(self, ticket: str) -> Held | None:
        """The value, for the first caller only."""
        with self._lock:
            return self._unexpired(self._held.pop(ticket, None))

    def _unexpired(self, entry: tuple[float, Held] | None) -> Held | None:
        return entry[1] if entry and monotonic() < entry[0] else None
