import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from service.store.errors import StoreRefused, StoreUnavailable
from service.store.tables import FORMAT, FORMAT_TABLE, metadata
from tests.service.store.builders import said, sql, summary


def test_the_migrations_make_the_tables_that_the_code_expects(store):
    with store.database.backend.snapshot() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": FORMAT_TABLE})
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == str(FORMAT)


def test_a_store_from_a_newer_release_is_refused(store, new_store):
    sql(store, f"UPDATE {FORMAT_TABLE} SET version_num = '{FORMAT + 1}'")
    for attempt in (new_store().open, lambda: summary(store)):
        with pytest.raises(StoreRefused, match=f"format {FORMAT + 1}, written by a newer release"):
            attempt()


def test_a_running_worker_stops_writing_once_another_release_upgrades_the_store(store):
    sql(store, f"UPDATE {FORMAT_TABLE} SET version_num = '{FORMAT + 1}'")
    for attempt in (store.purge, lambda: store.record_feedback([said("card")])):
        with pytest.raises(StoreUnavailable, match="newer release"):
            attempt()
    assert "newer release" in store.health().fault
