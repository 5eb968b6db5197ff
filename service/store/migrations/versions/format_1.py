"""Format 1: the audit trail, feedback, used tokens, and what the review page keeps."""

from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, Double, ForeignKey, LargeBinary, Text

revision = "1"
down_revision = None


def required_text(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "calls",
        Column("id", Text, primary_key=True),
        Column("time", Double, nullable=False, index=True),
        *required_text("client", "fhir_server", "service", "hook_instance", "user_id", "mode", "patient_id"),
        Column("encounter_id", Text),
        Column("as_of", Double, nullable=False),
        *required_text("visit", "release", "remarks"),
    )
    op.create_table(
        "assessments",
        Column("call_id", Text, ForeignKey("calls.id", ondelete="CASCADE"), primary_key=True),
        Column("pathway", Text, primary_key=True),
        Column("discharge", Boolean, nullable=False),
        *required_text("band", "models", "findings"),
    )
    op.create_table(
        "cards",
        Column("uuid", Text, primary_key=True),
        Column("call_id", Text, ForeignKey("calls.id", ondelete="CASCADE"), nullable=False, index=True),
        Column("pathway", Text),
        Column("has_suggestion", Boolean, nullable=False),
        *required_text("body"),
    )
    op.create_table(
        "feedback",
        Column("id", Text, primary_key=True),
        Column("received", Double, nullable=False, index=True),
        Column("card", Text, nullable=False, index=True),
        Column("time", Double, nullable=False),
        *required_text("client", "service", "outcome", "suggestions", "reason_system", "reason_code", "comment"),
    )
    op.create_table(
        "answers",
        Column("id", Text, primary_key=True),
        Column("owner", Text, nullable=False, index=True),
        Column("time", Double, nullable=False, index=True),
        Column("encounter_id", Text),
        *required_text("client", "fhir_server", "patient_id", "response"),
    )
    expiring: dict[str, list[Column[Any]]] = {
        "used_tokens": [],
        "vault": [Column("sealed", LargeBinary, nullable=False)],
        "actions": [Column("result", Text)],
    }
    for name, columns in expiring.items():
        op.create_table(
            name, Column("id", Text, primary_key=True), Column("expires", Double, nullable=False, index=True), *columns
        )
