"""Database URLs, and the SQLite files that they name."""

import os

import pytest

from service.store import backends
from service.store.errors import StoreRefused, StoreUnavailable
from service.store.options import StoreOptions
from service.store.store import Store
from tests.service.store.builders import count, said, together


def modes(folder):
    return {path.name: path.stat().st_mode & 0o777 for path in folder.iterdir()}


def test_the_files_are_private_whatever_the_umask(new_store, tmp_path):
    umask = os.umask(0)
    try:
        new_store().record_feedback([said("card")])
    finally:
        os.umask(umask)
    assert modes(tmp_path) == {"data": 0o700}
    assert modes(tmp_path / "data") == dict.fromkeys(
        ["store.db", "store.db-wal", "store.db-shm", "store.db-lock"], 0o600
    )


def test_a_restored_copy_is_made_private(store, new_store, tmp_path):
    store.record_feedback([said("card")])
    for path in (tmp_path / "data").iterdir():
        path.chmod(0o644)
    new_store().open()
    assert set(modes(tmp_path / "data").values()) == {0o600}


def test_threads_start_at_once_on_an_empty_database(new_store):
    stores = [new_store() for _ in range(6)]
    together(*(store.open for store in stores))
    assert count(stores[0], "calls") == 0


def test_the_default_is_in_the_users_data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "50% of a #folder?"))
    Store(StoreOptions()).open()
    assert (tmp_path / "50% of a #folder?" / "cardiac-cds" / "store.db").is_file()


def test_a_file_that_is_no_database_is_left_as_it_is(new_store, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Not a database. " * 100)
    with pytest.raises(StoreUnavailable, match="SQLITE_NOTADB"):
        new_store(f"sqlite:///{notes}").open()
    assert notes.read_text() == "Not a database. " * 100


def test_a_store_that_cannot_be_made_at_the_start_is_made_later(new_store, tmp_path):
    (tmp_path / "data").touch()
    store = new_store()
    with pytest.raises(StoreUnavailable):
        store.open()
    (tmp_path / "data").unlink()
    assert store.record_feedback([said("card")]) == 1


@pytest.mark.parametrize(
    "url",
    ["mysql://u:SECRET@h/d", "sqlite://", "sqlite:///:memory:", "postgresql://u:SECRET", "postgres://u:a@SECRET@h/d"],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises((ValueError, StoreRefused), match="database URL") as caught:
        Store(StoreOptions(url))
    assert "SECRET" not in str(caught.value)


def test_retention_cannot_be_so_short_that_nothing_is_kept():
    with pytest.raises(ValueError, match="at least one day"):
        StoreOptions(retention_days=0)


def test_a_missing_driver_names_its_install_command(monkeypatch):
    monkeypatch.setattr(backends, "find_spec", lambda name: None)
    with pytest.raises(StoreRefused, match=r'pip install "\.\[postgres\]"'):
        Store(StoreOptions("postgresql://cds@127.0.0.1/cds"))
