"""Where the store is, and how long it keeps what it holds."""

import os
from dataclasses import dataclass, field
from pathlib import Path

POSTGRESQL_SCHEMES = ("postgres://", "postgresql://", "postgresql+psycopg://")
SQLITE_SCHEME = "sqlite:///"


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "cardiac-cds"


def default_url() -> str:
    return f"{SQLITE_SCHEME}{data_folder() / 'store.db'}"


@dataclass(frozen=True)
class StoreOptions:
    url: str = field(default_factory=default_url, repr=False)  # It may hold a password.
    retention_days: int = 365

    def __post_init__(self) -> None:
        if not self.url.startswith((SQLITE_SCHEME, *POSTGRESQL_SCHEMES)):
            raise ValueError("the database URL must start with sqlite:/// or postgresql://")
        if self.url.removeprefix(SQLITE_SCHEME) in ("", ":memory:"):
            raise ValueError("the database URL must name a file, since workers cannot share a database in memory")
        if self.retention_days < 1:
            raise ValueError("the retention period must be at least one day")
