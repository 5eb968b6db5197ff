import gc
import multiprocessing
import os
import shutil
import signal
import time
import weakref

import pytest

from service.store import audit, database
from service.store.errors import StoreUnavailable
from service.store.records import Call
from service.store.spool import SUFFIX
from tests.service.store.builders import CLIENT, DAY, MARK, SERVER, count, down, hung, record, said, sql, story


def catch_up(store):
    while store._audit.catch_up():
        pass


def record_and_die(store):
    for _ in range(audit.BATCH + 1):
        record(store)
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_call_is_recorded_with_all_that_explains_its_card(store):
    card = record(store, time=1.7e9, user_id="Practitioner/7", mode="shadow", blockers=["heart-rate"])
    found = story(store, card)
    expected = {"time": 1.7e9, "as_of": 1.7e9, "client": CLIENT, "fhir_server": SERVER, "mode": "shadow"}
    assert found["call"].items() >= (expected | {"patient_id": "p1", "encounter_id": "e1"}).items()
    assert found["call"]["user_id"] == "Practitioner/7"
    assert found["assessment"]["models"] == {"afford": {"version": "7", "provenance": "reconstructed"}}
    assert found["assessment"]["findings"]["inputs"]["hemoglobin_g_dl"]["source"] == "Observation/hb-1"
    assert found["assessment"]["findings"]["blockers"] == ["heart-rate"]
    assert found["assessment"]["findings"]["gates"]["heart-rate"][0]["source"] == "Observation/7"
    assert found["card"]["summary"] == "AF: low"


@pytest.mark.parametrize("odd", ["a\0b", "\ud800", "'; DROP TABLE calls; --", "患者", "%s :x ?", "long"])
def test_no_id_from_an_ehr_spoils_a_batch(store, odd):
    if odd == "long":
        odd = "".join(str(n**3) for n in range(2000))
    record(store, patient=odd, encounter=odd, user_id=odd, hook_instance=odd, fhir_server=odd)
    record(store)
    assert store.flush()
    assert count(store, "cards") == 2
    assert store.record_feedback([said(odd, "overridden", comment=odd, reason_code=odd, suggestions=(odd,))]) == 1


def test_the_background_thread_writes_without_being_asked(new_store, store):
    record(new_store(background=True))
    for _ in range(3000):
        if count(store, "calls"):
            break
        time.sleep(0.01)
    assert count(store, "calls") == 1


def test_a_graceful_stop_writes_everything(new_store, store):
    worker = new_store(background=True)
    for _ in range(2 * audit.BATCH + 1):
        record(worker)
    worker.close()
    record(worker)
    assert count(store, "cards") == 2 * audit.BATCH + 2


def test_an_outage_is_reported_and_loses_nothing(store, faults, caplog):
    with down(store):
        cards = [record(store, patient=MARK) for _ in range(3)]
        assert not store.flush()
        health = store.health()
    assert not health.ok
    assert faults["audit_delayed"] == 3
    assert "unavailable (OSError)" in caplog.text
    assert MARK not in caplog.text + health.fault
    catch_up(store)
    assert all(story(store, card) for card in cards)
    assert store.health().ok
    assert not any(store.database.backend.spool_folder.iterdir())


def test_a_stop_while_the_store_hangs_leaves_private_files_for_the_next_start(store, new_store, monkeypatch):
    with hung(store), monkeypatch.context() as patch:
        patch.setattr(database, "WAIT_SECONDS", 0.01)
        card = record(store)
        store.close()
    folder = store.database.backend.spool_folder
    assert [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())] == [0o700, 0o600]
    successor = new_store()
    catch_up(successor)
    assert story(successor, card)


def test_an_entry_outlives_a_worker_that_dies_right_after_its_reply(new_store, store):
    store.database.backend.engine.dispose()
    worker = multiprocessing.get_context("fork").Process(target=record_and_die, args=[new_store()])
    worker.start()
    worker.join()
    assert worker.exitcode == -signal.SIGKILL
    catch_up(store)
    assert count(store, "cards") == audit.BATCH + 1
    assert store.health().ok


def test_the_file_that_a_living_worker_writes_is_left_to_it(new_store, store):
    worker = new_store()
    record(worker)
    catch_up(store)
    assert (count(store, "cards"), store.health().ok) == (0, True)
    record(worker)
    assert worker.flush()
    assert count(store, "cards") == 2
    assert not any(store.database.backend.spool_folder.iterdir())


def test_what_does_not_fit_in_memory_waits_in_the_spool(store, faults, monkeypatch):
    monkeypatch.setattr(audit, "BATCH", 2)
    monkeypatch.setattr(audit, "MAX_BATCHES", 2)
    monkeypatch.setattr(audit, "FILES_AT_A_TIME", 2)
    for _ in range(10):
        record(store)
    store.flush()
    assert (count(store, "cards"), store.health().ok) == (4, False)
    catch_up(store)
    assert (count(store, "cards"), store.health().ok, faults) == (10, True, {"audit_delayed": 6})


def test_a_failed_transaction_keeps_nothing_of_its_callers_in_memory(store):
    def caller():
        entries = {"as large as a chart"}
        with pytest.raises(StoreUnavailable):
            store.database.run(lambda connection: connection.exec_driver_sql("SELECT nothing FROM nowhere"))
        return weakref.ref(entries)

    gc.disable()  # A full collection is rare in a worker.
    try:
        assert caller()() is None
    finally:
        gc.enable()


def test_without_a_spool_entries_still_reach_the_store_and_the_risk_shows(store, faults):
    folder = store.database.backend.spool_folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.touch()
    assert story(store, record(store))
    assert "the spool cannot be written" in store.health().fault
    folder.unlink()
    assert story(store, record(store))
    assert (store.health().ok, faults) == (True, {"audit_unspooled": 1})


def test_a_spool_that_is_deleted_under_a_worker_is_written_again(store):
    card = record(store)
    shutil.rmtree(store.database.backend.spool_folder)
    with down(store):
        store.flush()
    catch_up(store)
    assert story(store, card)


def test_a_line_cut_by_a_power_cut_is_reported_and_spoils_no_other(store, faults):
    with down(store):
        whole, cut = record(store), record(store)
        store.flush()
    (file,) = store.database.backend.spool_folder.iterdir()
    file.write_bytes(file.read_bytes()[:-20])
    catch_up(store)
    assert (bool(story(store, whole)), story(store, cut), faults["audit_lost"]) == (True, None, 1)


def test_a_store_that_goes_back_to_an_earlier_state_is_reported(store, faults):
    story(store, record(store))
    sql(store, "DELETE FROM calls")
    catch_up(store)
    assert "have been lost" in store.health().fault
    assert story(store, record(store))
    assert faults["audit_lost"] == 1


def test_an_entry_written_twice_is_stored_once(store):
    with down(store):
        record(store)
        store.flush()
    (file,) = store.database.backend.spool_folder.iterdir()
    file.with_name(f"copy{SUFFIX}").write_bytes(file.read_bytes())
    catch_up(store)
    assert [count(store, table) for table in ("calls", "assessments", "cards")] == [1, 1, 1]


def test_a_damaged_spool_file_is_reported_and_holds_up_no_other(store, faults):
    with down(store):
        card = record(store)
        store.flush()
    damaged = store.database.backend.spool_folder / f"0{SUFFIX}"
    damaged.write_text("[{")
    catch_up(store)
    assert story(store, card)
    assert faults["audit_lost"] == 1
    assert damaged.with_name("0.damaged").read_text() == "[{"


def test_a_spool_file_that_cannot_be_opened_shows_and_holds_up_no_other(store):
    with down(store):
        card = record(store)
        store.flush()
    (store.database.backend.spool_folder / f"0{SUFFIX}").mkdir()
    catch_up(store)
    assert story(store, card)
    assert "waiting in the spool" in store.health().fault


def test_a_spool_file_that_the_store_rejects_is_kept_and_holds_up_no_other(store):
    with down(store):
        card = record(store)
        store.flush()
    rejected = store.database.backend.spool_folder / f"0{SUFFIX}"
    rejected.write_text('[{"call": {"id": "lacks the rest"}, "assessments": [], "cards": []}]')
    catch_up(store)
    catch_up(store)
    assert story(store, card)
    assert len(list(rejected.parent.iterdir())) == 1
    assert not store.health().ok


@pytest.mark.parametrize("cause", ["no spool", "bad outcome"])
def test_a_lost_entry_is_never_hidden(store, faults, caplog, cause):
    if cause == "no spool":
        store.database.backend.spool_folder.parent.mkdir(parents=True, exist_ok=True)
        store.database.backend.spool_folder.touch()
        with down(store):
            record(store)
            store.flush()
    else:
        store.record(Call(client="", fhir_server="", service="cardiac-risk", mode="live"), None, [])
    store.purge()
    assert (faults["audit_lost"], store.health().lost, store.health().ok) == (1, 1, False)
    assert "audit entries were lost: 1" in caplog.text


def test_feedback_counts_once_however_it_is_repeated(store, new_store):
    card = record(store)
    assert store.record_feedback([said(card), said(card)]) == 1
    assert new_store().record_feedback([said(card.upper()), said(card, "overridden")]) == 1
    assert store.record_feedback([]) == 0
    assert count(store, "feedback") == 2


def test_feedback_that_overtakes_its_card_is_joined_to_it(store, new_store):
    card = record(store)
    assert count(store, "cards") == 0
    new_store().record_feedback([said(card, "overridden", comment="lives alone")])
    assert [item["comment"] for item in story(store, card)["feedback"]] == ["lives alone"]


def test_feedback_is_refused_while_the_store_is_down_with_an_error_that_quotes_nothing(store):
    with down(store), pytest.raises(StoreUnavailable) as caught:
        store.record_feedback([said("card", comment=MARK)])
    assert MARK not in repr(caught.value)
    assert caught.value.__context__ is None
    assert store.record_feedback([said("card", comment=MARK)]) == 1
    assert store.health().ok


def test_retention_removes_the_old_and_only_the_old(new_store):
    store = new_store(retention_days=30)
    store.purge()
    old, kept = record(store, time=time.time() - 31 * DAY), record(store, time=time.time() - 29 * DAY)
    store.flush()
    store.record_feedback([said(old), said(kept)])
    sql(store, f"UPDATE feedback SET received = received - {31 * DAY} WHERE card = '{old}'")
    store.claim_token(CLIENT, "old", time.time() - DAY)
    store.claim_token(CLIENT, "just expired", time.time() - 1)
    store.vault.put("session", {}, -DAY)
    key = store.vault.put("session", {"a": 1}, DAY)
    assert store.purge() == 4
    assert [count(store, name) for name in ("calls", "assessments", "cards", "feedback", "used_tokens")] == [1] * 5
    assert story(store, kept)["feedback"]
    assert store.vault.get("session", key) == {"a": 1}
