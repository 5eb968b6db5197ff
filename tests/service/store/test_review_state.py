"""What the review page keeps: answers, sessions, and saves."""

import threading
from functools import partial

import pytest

from service.store import once
from service.store.answers import Kept, Owner
from service.store.errors import StoreUnavailable
from tests.service.store.builders import CLIENT, DAY, SERVER, count, down, sql, together

OWNER = Owner(CLIENT, SERVER, "p1")


def test_answers_come_back_in_order_with_their_visit_and_once_each(store, new_store):
    for visit, response in [("e1", b'{"id":"a"}'), (None, '{"id":"é"}'.encode()), ("e1", b'{"id":"a"}')]:
        store.answers.keep(OWNER, visit, response)
    assert new_store().answers.find(OWNER) == [Kept("e1", b'{"id":"a"}'), Kept(None, '{"id":"é"}'.encode())]


def test_answers_reach_nobody_else(store):
    store.answers.keep(OWNER, "e1", b"{}")
    others = [Owner("", SERVER, "p1"), Owner(CLIENT, f"{SERVER}2", "p1"), Owner(CLIENT, SERVER, "P1")]
    assert [store.answers.find(other) for other in others] == [[], [], []]


def test_old_answers_are_not_offered_and_go_with_the_retention_period(store):
    store.answers.keep(OWNER, "e1", b"{}")
    sql(store, f"UPDATE answers SET time = time - {31 * DAY}")
    assert (store.answers.find(OWNER), store.purge()) == ([], 0)
    sql(store, f"UPDATE answers SET time = time - {365 * DAY}")
    assert store.purge() == 1


def test_a_store_that_is_down_does_not_pass_for_no_answers(store):
    with down(store):
        for _ in range(2):
            with pytest.raises(StoreUnavailable):
                store.answers.find(OWNER)


def test_a_session_is_shared_by_workers_and_unreadable_without_its_key(store, new_store):
    key = store.vault.put("session", {"token": "SECRET"}, 60)
    assert new_store().vault.get("session", key) == {"token": "SECRET"}
    ((row_id, sealed),) = sql(store, "SELECT id, sealed FROM vault")
    assert b"SECRET" not in bytes(sealed)
    assert key not in row_id
    assert [store.vault.get("session", wrong) for wrong in (row_id, key[:-1], "", "\ud800")] == [None] * 4
    assert store.vault.take("launch", key) is None


def test_a_session_moved_to_another_row_does_not_open(store):
    mine, theirs = (store.vault.put("session", {"who": who}, 60) for who in ("me", "them"))
    sql(store, "UPDATE vault SET sealed = (SELECT sealed FROM vault ORDER BY expires DESC LIMIT 1)")
    assert (store.vault.get("session", mine), store.vault.get("session", theirs)) == (None, {"who": "them"})


def test_launch_state_is_taken_once(store, new_store):
    key = store.vault.put("launch", {"verifier": "v"}, 60)
    taken = together(*(partial(new_store().vault.take, "launch", key) for _ in range(4)))
    assert list(filter(None, taken)) == [{"verifier": "v"}]


def test_a_session_lasts_until_it_expires(store):
    key = store.vault.put("session", {"n": 1}, 60)
    assert store.vault.get("session", key) == {"n": 1}
    sql(store, "UPDATE vault SET expires = expires - 61")
    assert (store.vault.get("session", key), store.vault.take("session", key)) == (None, None)


def test_save_happens_once_and_every_press_hears_the_result(store, new_store):
    writes = []

    def save():
        writes.append(threading.get_ident())
        threading.Event().wait(0.05)
        return {"saved": len(writes)}

    presses = [partial(new_store().once.run, "form", save) for _ in range(4)]
    assert [*together(*presses), store.once.run("form", save)] == [{"saved": 1}] * 5
    assert store.once.run("another form", save) == {"saved": 2}


def test_a_save_that_failed_can_be_tried_again(store):
    with pytest.raises(ZeroDivisionError):
        store.once.run("form", lambda: 1 / 0)
    assert count(store, "actions") == 0
    assert [store.once.run("form", lambda: None), store.once.run("form", lambda: "again")] == [None, None]


def test_a_save_whose_worker_died_is_taken_over(store):
    store.once.run("form", lambda: "first")
    sql(store, f"UPDATE actions SET result = NULL, expires = expires - {once.REMEMBER_SECONDS + 1}")
    assert store.once.run("form", lambda: "second") == "second"
