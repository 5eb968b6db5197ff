import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from service.store import answers, migrations
from service.store.errors import StoreRefused, StoreUnavailable
from service.store.printout import card_text
from service.store.tables import FORMAT, FORMAT_TABLE, metadata
from tests.service.store.builders import CLIENT, SERVER, count, record, said, soon, sql, story, summary

FORMAT_1 = Path(__file__).parent / "format-1"


def restore(backend, folder):
    if backend.engine.name == "sqlite":
        backend.path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(backend.path)) as connection:
            connection.executescript((folder / "sqlite.sql").read_text("utf-8"))
    else:
        with backend.writing() as connection:
            connection.connection.driver_connection.execute((folder / "postgresql.sql").read_text("utf-8"))


def test_a_store_of_format_1_opens_whole(new_store, monkeypatch):
    store = new_store()
    restore(store.database.backend, FORMAT_1)
    store.open()
    assert [count(store, table) for table in ("calls", "assessments", "cards", "feedback")] == [3, 2, 2, 1]

    af = summary(store)["pathways"]["af-discharge"]
    assert (af["visits"], af["discharge"], af["bands"], af["blockers"]) == (2, 1, {"low": 2}, {"heart-rate": 1})
    assert af["override_reasons"] == {"no-follow-up": 1}
    assert af["bases"] == {"not recorded": {"discharge": 1, "offered": 1, "accepted": 0, "overridden": 1}}
    assert summary(store)["fingerprints"] == {"not recorded": 3}
    card = "00000000-0000-4000-8000-000000000001"
    text = card_text(story(store, card))
    for part in ("Low: consider discharge", "2026-03-02 12:00:00", "Model afford, version 1", "Lives alone"):
        assert part in text
    reason = {"reason_system": "urn:cardiac-cds:override-reason", "reason_code": "no-follow-up"}
    assert store.record_feedback([said(card, "overridden", time=1772452850, comment="Lives alone", **reason)]) == 0

    monkeypatch.setattr(answers, "LOOK_BACK_SECONDS", 1e12)
    (kept,) = store.answers.find(answers.Owner(CLIENT, SERVER, "af-blocked"))
    assert kept == answers.Kept("af-blocked-visit", b'{"resourceType":"QuestionnaireResponse","status":"completed"}')
    assert not store.claim_token(CLIENT, "used", soon())
    assert store.vault.get("session", "made-up-key") == {"token": "made-up"}
    assert store.once.run("save", lambda: "again") == {"saved": True}


def test_codes_stored_without_their_details_are_on_the_worklist(store):
    record(store)
    store.flush()
    remarks = '{"codes": ["urn:lab|K"], "units": [], "unchecked": [], "undecided": [], "silent": {}}'
    sql(store, f"UPDATE calls SET remarks = '{remarks}'")
    assert [(item["code"], item["visits"]) for item in summary(store)["worklist"]] == [("urn:lab|K", 1)]


def test_a_spool_of_format_1_reaches_the_store(store):
    store.database.backend.spool_folder.mkdir(parents=True)
    shutil.copy(FORMAT_1 / "spooled.format-1.json", store.database.backend.spool_folder)
    store._audit.catch_up()
    assert sql(store, "SELECT patient_id FROM calls") == [("no-card",)]


@pytest.mark.parametrize("by_migrations", [True, False], ids=["migrated", "new"])
def test_a_store_has_the_tables_that_the_code_expects(new_store, by_migrations):
    store = new_store()
    if by_migrations:
        with store.database.backend.migrating() as connection:
            migrations.upgrade(connection)
    store.open()
    with store.database.backend.snapshot() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": FORMAT_TABLE})
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == str(FORMAT)


def test_another_programs_table_is_not_taken_for_ours(new_store):
    store = new_store()
    with store.database.backend.migrating() as connection:
        connection.exec_driver_sql("CREATE TABLE calls (caller TEXT)")
    with pytest.raises(StoreUnavailable):
        store.open()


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
