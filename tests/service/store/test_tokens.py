import time
from functools import partial

import pytest

from service.store import database
from service.store.errors import StoreUnavailable
from tests.service.store.builders import CLIENT, down, hung, intercepted, said, soon, together


def test_one_of_several_workers_gets_a_token(store, new_store):
    claims = [partial(new_store().claim_token, CLIENT, "jti", soon()) for _ in range(4)]
    assert sorted(together(*claims, *claims)) == [False] * 7 + [True]


def test_issuers_do_not_use_up_each_others_ids(store):
    assert all(store.claim_token(issuer, jti, soon()) for issuer, jti in [("a", "bc"), ("ab", "c"), ("b", "bc")])


def test_a_worker_refuses_replay_by_itself_and_raises_the_alarm_while_the_store_is_down(store, faults, caplog):
    assert store.claim_token(CLIENT, "before", soon())
    with down(store):
        assert [store.claim_token(CLIENT, jti, soon()) for jti in ("before", "a", "a", "b")] == [
            False,
            True,
            False,
            True,
        ]
    store.purge()
    assert not store.claim_token(CLIENT, "a", soon())
    assert faults["replay_unshared"] == 2
    assert caplog.text.count("per worker only") == 1


def test_only_the_first_card_waits_for_a_hung_store(store, faults, monkeypatch):
    monkeypatch.setattr(database, "CARD_WAIT_SECONDS", 0.01)
    with hung(store):
        assert all(store.claim_token(CLIENT, str(number), soon()) for number in range(5))
    assert faults["unavailable"] == 1


def test_a_busy_store_is_waited_for_as_long_as_other_writes_are_ending(store, faults, monkeypatch):
    monkeypatch.setattr(database, "CARD_WAIT_SECONDS", 0.001)
    store.database._last_write = float("inf")
    with intercepted(store, lambda: time.sleep(0.05)):
        assert store.claim_token(CLIENT, "jti", soon())
    assert not faults


def test_feedback_to_a_hung_store_does_not_take_up_every_thread(store):
    with down(store):
        store.claim_token(CLIENT, "jti", soon())
    with store.database._trial, pytest.raises(StoreUnavailable):
        store.record_feedback([said("card")])


def test_a_worker_forgets_expired_tokens(store):
    for number in range(3):
        store.claim_token(CLIENT, str(number), time.time() - 1)
    assert len(store._tokens._seen) == 1
