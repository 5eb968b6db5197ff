"""The store's own tests again on each real database, and what takes other processes."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from service.store.tables import FORMAT, FORMAT_TABLE
from tests.service.store.builders import record, said, sql, story
from tests.service.store.fixtures import *  # noqa: F403
from tests.service.store.test_audit import *  # noqa: F403
from tests.service.store.test_clock import *  # noqa: F403
from tests.service.store.test_format import *  # noqa: F403
from tests.service.store.test_review_state import *  # noqa: F403
from tests.service.store.test_summary import *  # noqa: F403
from tests.service.store.test_tokens import *  # noqa: F403

pytestmark = pytest.mark.integration

WORKER = """
import sys
from service.store.options import StoreOptions
from service.store.store import Store
store = Store(StoreOptions(sys.argv[1]))
print(flush=True)
sys.stdin.read()
store.open()
"""


def test_several_processes_start_at_once_on_an_empty_database(database_url, new_store):
    command = [sys.executable, "-c", WORKER, database_url]
    workers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(5)]
    for worker in workers:
        with worker.stdout:
            worker.stdout.readline()
    for worker in workers:
        worker.stdin.close()
    assert [worker.wait() for worker in workers] == [0] * 5
    assert sql(new_store(), f"SELECT * FROM {FORMAT_TABLE}") == [(str(FORMAT),)]


def test_a_backup_made_as_the_manual_says_holds_everything(store, new_store, database_url, postgresql, tmp_path):
    card = record(store)
    store.record_feedback([said(card)])
    original, backup = story(store, card), tmp_path / "backup"
    if database_url.startswith("sqlite"):
        with closing(sqlite3.connect(store.database.backend.path)) as connection:
            connection.execute(f"VACUUM INTO '{backup}'")
        restored = f"sqlite:///{backup}"
    else:
        restored = postgresql.new_database()
        subprocess.run([postgresql.programs / "pg_dump", "--format=custom", "--file", backup, database_url], check=True)
        subprocess.run([postgresql.programs / "pg_restore", "--no-owner", "--dbname", restored, backup], check=True)
    assert story(new_store(restored), card) == original
