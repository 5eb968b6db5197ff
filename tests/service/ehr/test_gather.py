import gc
import json
import threading
import weakref
from datetime import UTC, datetime

import msgspec
import pytest

from mappers.queries import Query
from mappers.records import Supply
from mappers.resources import Condition, Encounter, Medication, Observation
from service.ehr import fetches, reads
from service.ehr.gather import gather
from tests.service.fhir_server import FhirServer, bundle, outcome, reply, stall

RECEIVED, NOT_SUPPLIED, FAILED = Supply.RECEIVED, Supply.NOT_SUPPLIED, Supply.FAILED
KEYS = {
    "encounters": "Encounter",
    "conditions": "Condition",
    "medicationStatements": "MedicationStatement",
    "medicationRequests": "MedicationRequest",
}
QUERIES = [
    Query("patient", "Patient"),
    *(Query(key, kind) for key, kind in KEYS.items()),
    Query("vitalSigns", "Observation", "&category=vital-signs", 86400),
]
PATIENT = {"resourceType": "Patient", "id": "p"}
ABSENT = object()


def resource(kind, id="1", **fields):
    return {"resourceType": kind, "id": id, "subject": {"reference": "Patient/p"}, **fields}


def drug(reference, id="1"):
    return resource("MedicationRequest", id, status="active", medicationReference={"reference": reference})


def gathered(server=None, seconds=10, encounter_id=None, now=None, **changes):
    """Gathers from a full but empty prefetch, with these keys changed."""
    values = {query.key: bundle() for query in QUERIES} | {"patient": PATIENT} | changes
    prefetch = {key: msgspec.Raw(json.dumps(value)) for key, value in values.items() if value is not ABSENT}
    client = server.client(seconds=seconds) if server else None
    return gather(QUERIES, "p", prefetch=prefetch, client=client, encounter_id=encounter_id, now=now)


def ids(result, view):
    return {found.id for found in result.records.of(view)}


CONDITION = resource("Condition")
INCOMPLETE = {
    "outcome": outcome(),
    "junk": "<html>",
    "empty object": {},
    "an unrelated resource": {"resourceType": "Practitioner", "id": "1"},
    "error entry": bundle(CONDITION, outcome("fatal")),
    "Epic's partial record": bundle(CONDITION, outcome("warning", "4119")),
    "a part withheld": bundle(CONDITION, outcome("warning", kind="suppressed")),
    "one match twice": bundle(CONDITION, CONDITION, total=2),
    "first page": bundle(CONDITION, next_url="Condition?_offset=1"),
    "fewer than its total": bundle(CONDITION, total=2),
}


@pytest.mark.parametrize("value", [None, bundle(), bundle(outcome("warning", "4101"), total=0), bundle(CONDITION)])
def test_a_full_prefetch_is_received_with_no_fetch(fhir, value):
    result = gathered(fhir, conditions=value)
    assert (result.records.supply("Condition"), result.gaps, fhir.calls) == (RECEIVED, [], [])


@pytest.mark.parametrize("form", INCOMPLETE)
def test_an_incomplete_key_has_failed_unless_it_can_be_fetched(fhir, form):
    result = gathered(conditions=INCOMPLETE[form])
    assert result.records.supply("Condition") is FAILED
    assert [gap.key for gap in result.gaps] == ["conditions"]

    fhir.resources = [CONDITION, resource("Condition", "2")]
    result = gathered(fhir, conditions=INCOMPLETE[form])
    assert (result.records.supply("Condition"), ids(result, Condition)) == (RECEIVED, {"1", "2"})
    assert len(fhir.calls) == 1


@pytest.mark.parametrize(
    ("theirs", "supply"),
    [
        ({}, NOT_SUPPLIED),
        ({"user": {"resourceType": "Practitioner", "id": "1"}}, NOT_SUPPLIED),
        ({"conditions": bundle(resource("Procedure"))}, NOT_SUPPLIED),
        ({"problems": bundle(CONDITION)}, RECEIVED),
        ({"encounters": bundle(CONDITION)}, RECEIVED),
        ({"problems": bundle(CONDITION), "diagnoses": INCOMPLETE["first page"]}, FAILED),
        ({"problems": INCOMPLETE["Epic's partial record"]}, FAILED),
        ({"problems": outcome()}, FAILED),
        ({"problems": INCOMPLETE["fewer than its total"]}, FAILED),
        ({"everything": bundle(PATIENT, CONDITION, resource("Immunization"), total=3)}, RECEIVED),
    ],
)
def test_an_absent_key_stands_as_the_callers_own_keys_do(theirs, supply):
    assert gathered(**{"conditions": ABSENT} | theirs).records.supply("Condition") is supply


@pytest.mark.parametrize("value", [ABSENT, None, outcome(), PATIENT | {"id": "other"}])
def test_the_patient_is_fetched_unless_the_prefetch_holds_that_very_one(fhir, value):
    fhir.resources = [PATIENT]
    assert not gathered(patient=value).records.has_patient("p")
    assert gathered(fhir, patient=value).records.has_patient("p")


def test_all_queries_run_side_by_side(fhir):
    all_arrived = threading.Barrier(len(QUERIES), timeout=5)
    fhir.resources = [PATIENT]

    def when_all_have_arrived(handler):
        all_arrived.wait()
        reply(fhir.answer(handler.path.removeprefix("/fhir/")))(handler)

    fhir.faults[""] = when_all_have_arrived
    assert gather(QUERIES, "p", client=fhir.client()).gaps == []


def test_a_paged_observation_key_gives_way_to_our_own_narrow_query(fhir):
    first = bundle(resource("Observation"), next_url=f"{fhir.url}/Observation?_offset=1")
    result = gathered(fhir, vitalSigns=first, now=datetime(2026, 3, 10, 12, tzinfo=UTC).timestamp())
    assert sorted(call.rpartition("&")[2] for call in fhir.calls) == ["_count=100", "date=ge2026-03-08T00:00:00Z"]
    assert (result.records.supply("Observation"), ids(result, Observation)) == (RECEIVED, {"1"})


def test_a_prefetched_link_to_elsewhere_gives_way_to_our_own_query(fhir):
    with FhirServer() as other:
        result = gathered(fhir, conditions=bundle(CONDITION, next_url=f"{other.url}/Condition"))
    assert (result.gaps, len(fhir.calls), other.calls) == ([], 1, [])


@pytest.mark.parametrize("link", ["?page=2", "Condition?page=2", "/fhir/Condition?page=2"])
def test_a_relative_next_link_is_followed(fhir, link):
    fhir.faults = {
        "Condition?page=2": reply(bundle(resource("Condition", "2"))),
        "Condition": reply(bundle(CONDITION, next_url=link)),
    }
    result = gathered(fhir, conditions=ABSENT)
    assert (result.gaps, ids(result, Condition)) == ([], {"1", "2"})


def test_a_total_on_the_first_page_alone_still_counts(fhir):
    first = bundle(CONDITION, next_url="?page=2", total=3)
    fhir.faults = {"Condition?page=2": reply(bundle(resource("Condition", "2"))), "Condition": reply(first)}
    for value in (first, ABSENT):
        assert [gap.reason for gap in gathered(fhir, conditions=value).gaps] == [reads.FEWER_THAN_TOTAL]


@pytest.mark.parametrize(("total", "supply"), [(1, RECEIVED), (2, FAILED)])
def test_an_included_medication_is_not_one_of_the_total(fhir, total, supply):
    found = bundle(drug("Medication/a"), resource("Medication", "a"), total=total)
    fhir.faults["MedicationRequest"] = reply(found)
    for result in (gathered(medicationRequests=found), gathered(fhir, medicationRequests=ABSENT)):
        assert result.records.supply("MedicationRequest") is supply


def test_a_loop_of_pages_fails_and_keeps_what_it_saw(fhir):
    fhir.faults["Condition"] = reply(bundle(CONDITION, next_url="?page=2"))
    result = gathered(fhir, conditions=ABSENT)
    assert (result.records.supply("Condition"), ids(result, Condition), len(fhir.calls)) == (FAILED, {"1"}, 2)


def test_pages_without_end_are_cut_off(fhir, monkeypatch):
    monkeypatch.setattr(reads, "MAX_PAGES", 5)
    fhir.faults["Condition"] = lambda handler: reply(bundle(next_url=f"?page={len(fhir.calls)}"))(handler)
    assert gathered(fhir, conditions=ABSENT).gaps[0].reason == "too many pages"
    assert len(fhir.calls) == 5


def test_a_stalled_page_keeps_the_ones_before_it(fhir):
    fhir.faults = {"Condition?page=2": stall}
    result = gathered(fhir, seconds=0.05, conditions=bundle(CONDITION, next_url="?page=2"))
    assert (result.records.supply("Condition"), ids(result, Condition)) == (FAILED, {"1"})


@pytest.mark.parametrize("status", [400, 401, 403, 404, 500, 501, 503])
def test_only_an_optional_type_may_be_refused(fhir, status):
    fhir.faults[""] = reply(outcome(), status)
    records = gathered(fhir, conditions=ABSENT, medicationStatements=outcome()).records
    assert records.supply("Condition") is FAILED
    assert records.supply("MedicationStatement") is (NOT_SUPPLIED if status in (403, 404, 501) else FAILED)


def test_a_refused_later_page_is_a_failure_whatever_the_type(fhir):
    first = bundle(resource("MedicationStatement"), next_url="?page=2")
    fhir.faults = {"MedicationStatement?page=2": reply(outcome(), 404), "MedicationStatement": reply(first)}
    for value in (first, ABSENT):
        assert gathered(fhir, medicationStatements=value).records.supply("MedicationStatement") is FAILED


@pytest.mark.parametrize(
    "body",
    [b"", b"null", b"{}", b"<html>Log in</html>", outcome("warning"), CONDITION, bundle(PATIENT), bundle(total=1)],
)
def test_a_reply_that_is_not_the_search_has_failed(fhir, body):
    fhir.faults["Condition"] = reply(body)
    assert gathered(fhir, conditions=ABSENT).records.supply("Condition") is FAILED


@pytest.mark.parametrize("prefetched", [True, False])
def test_each_missing_medication_is_read_once(fhir, prefetched):
    drugs = [drug("Medication/a"), drug("Medication/a", "2"), drug(f"{fhir.url}/Medication/b", "3")]
    fhir.resources = [*drugs, resource("Medication", "a"), resource("Medication", "b")]
    result = gathered(fhir, medicationRequests=bundle(*drugs) if prefetched else ABSENT)
    assert (result.gaps, ids(result, Medication)) == ([], {"a", "b"})
    assert sorted(call for call in fhir.calls if "/" in call) == ["Medication/a", "Medication/b"]


def test_a_medication_that_cannot_be_read_is_a_failed_query(fhir):
    assert gathered(fhir, medicationRequests=bundle(drug("Medication/gone"))).records.supply("Medication") is FAILED


def test_a_reference_leads_to_a_medication_on_this_server_or_nowhere(fhir):
    with FhirServer() as other:
        references = [
            f"{other.url}/Medication/a",
            "Patient/other",
            "Medication/$export",
            "Medication?x=1",
            "Medication/..",
        ]
        result = gathered(fhir, medicationRequests=bundle(*map(drug, references, "12345")))
    assert (result.records.supply("Medication"), fhir.calls, other.calls) == (FAILED, [], [])


def test_medication_reads_are_limited(fhir, monkeypatch):
    monkeypatch.setitem(fetches.MOST_READS, "Medication", 2)
    fhir.resources = [resource("Medication", id) for id in "abc"]
    result = gathered(fhir, medicationRequests=bundle(*(drug(f"Medication/{id}", id) for id in "abc")))
    assert (result.records.supply("Medication"), len(fhir.calls)) == (FAILED, 2)


def test_the_current_encounter_is_read_only_if_the_search_lacks_it(fhir):
    fhir.resources = [resource("Encounter", "now")]
    gathered(fhir, encounter_id="now", encounters=ABSENT)
    assert "Encounter/now" not in fhir.calls
    assert ids(gathered(fhir, encounter_id="now"), Encounter) == {"now"}


@pytest.mark.parametrize(("status", "supply"), [(404, RECEIVED), (403, FAILED), (500, FAILED)])
def test_a_current_encounter_that_may_exist_but_cannot_be_read_is_a_failure(fhir, status, supply):
    fhir.faults["Encounter/now"] = reply(outcome(), status)
    assert gathered(fhir, encounter_id="now").records.supply("Encounter") is supply


def test_a_refused_query_does_not_keep_the_chart_in_memory(fhir):
    fhir.faults = {"MedicationStatement": reply(outcome(), 404)}
    gc.disable()  # A full collection is rare in a worker.
    try:
        records = weakref.ref(gathered(fhir, medicationStatements=ABSENT).records)
        assert (len(fhir.calls), records()) == (1, None)
    finally:
        gc.enable()
