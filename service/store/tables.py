"""The tables of the current format. Times are seconds since 1970 UTC, and documents are JSON text.

A change here needs a migration and a new FORMAT.
"""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    Text,
)

FORMAT = 1
FORMAT_TABLE = "store_format"

# As Alembic makes it. It is Alembic's own, and so stands apart from the tables that migrations describe.
store_format = Table(
    FORMAT_TABLE,
    MetaData(),
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name=f"{FORMAT_TABLE}_pkc"),
)

metadata = MetaData()

calls = Table(
    "calls",
    metadata,
    Column("id", Text, primary_key=True),
    Column("time", Double, nullable=False, index=True),
    Column("client", Text, nullable=False),
    Column("fhir_server", Text, nullable=False),
    Column("service", Text, nullable=False),
    Column("hook_instance", Text, nullable=False),
    Column("user_id", Text, nullable=False),
    Column("mode", Text, nullable=False),
    Column("patient_id", Text, nullable=False),
    Column("encounter_id", Text),
    Column("visit", Text, nullable=False),
    Column("as_of", Double, nullable=False),
    Column("release", Text, nullable=False),
    Column("remarks", Text, nullable=False),
)

assessments = Table(
    "assessments",
    metadata,
    Column("call_id", Text, ForeignKey("calls.id", ondelete="CASCADE"), primary_key=True),
    Column("pathway", Text, primary_key=True),
    Column("band", Text, nullable=False),
    Column("discharge", Boolean, nullable=False),
    Column("models", Text, nullable=False),
    Column("findings", Text, nullable=False),
)

cards = Table(
    "cards",
    metadata,
    Column("uuid", Text, primary_key=True),
    Column("call_id", Text, ForeignKey("calls.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("pathway", Text),
    Column("has_suggestion", Boolean, nullable=False),  # of discharge
    Column("body", Text, nullable=False),
)

# No foreign key: feedback can arrive before its card's row does, and through another worker.
feedback = Table(
    "feedback",
    metadata,
    Column("id", Text, primary_key=True),
    Column("received", Double, nullable=False, index=True),
    Column("client", Text, nullable=False),
    Column("service", Text, nullable=False),
    Column("card", Text, nullable=False, index=True),
    Column("outcome", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("suggestions", Text, nullable=False),
    Column("reason_system", Text, nullable=False),
    Column("reason_code", Text, nullable=False),
    Column("comment", Text, nullable=False),
)

answers = Table(
    "answers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False, index=True),
    Column("time", Double, nullable=False, index=True),
    Column("client", Text, nullable=False),
    Column("fhir_server", Text, nullable=False),
    Column("patient_id", Text, nullable=False),
    Column("encounter_id", Text),
    Column("response", Text, nullable=False),
)

used_tokens = Table(
    "used_tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("expires", Double, nullable=False, index=True),
)

vault = Table(
    "vault",
    metadata,
    Column("id", Text, primary_key=True),
    Column("expires", Double, nullable=False, index=True),
    Column("sealed", LargeBinary, nullable=False),
)

actions = Table(
    "actions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("expires", Double, nullable=False, index=True),
    Column("result", Text),
)
