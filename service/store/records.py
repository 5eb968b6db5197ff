"""What the service hands to the store."""

import hashlib
import json
import time
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, kw_only=True, slots=True)
class Call:
    """Who called which hook. An empty string stands for what the caller did not say."""

    client: str
    fhir_server: str
    service: str
    mode: str
    hook_instance: str = ""
    user_id: str = ""
    time: float = field(default_factory=time.time)


@dataclass(frozen=True, kw_only=True, slots=True)
class Feedback:
    client: str
    service: str
    card: str
    outcome: Literal["accepted", "overridden"]
    time: float
    suggestions: tuple[str, ...] = ()
    reason_system: str = ""
    reason_code: str = ""
    comment: str = field(default="", repr=False)


def digest(*parts: object) -> str:
    """A key of fixed size: ids from an EHR can be longer than PostgreSQL will index."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and no database takes a lone surrogate."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")
