"""Alembic's entry point. The caller holds the transaction and the lock."""

from alembic import context

from service.store.tables import FORMAT_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=FORMAT_TABLE)
context.run_migrations()
