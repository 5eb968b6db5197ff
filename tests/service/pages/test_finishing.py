import json
from base64 import b64decode

import pytest
from fhir.resources.R4B.documentreference import DocumentReference

from service.pages.finish import filing
from service.store.tables import actions
from service.web.runtime import runtime
from tests.service.fhir_server import hang_up, outcome, reply
from tests.service.pages.browser import HTML, Page, visit

pytestmark = pytest.mark.usefixtures("quick_searches")

NOTE = "DocumentReference"


@pytest.fixture
def home(ward):
    return ward("af-low-risk")


def follow(page, address_part):
    [link] = [link["href"] for link in page.find("a", "finish") if address_part in link["href"]]
    return visit(page.http, link)


def note_page(ward):
    return follow(ward.review(), "/note")


def sent(ward):
    return [resource for resource in ward.ehr.writes if resource["resourceType"] == NOTE]


def text_of(page):
    return "".join(page.texts["note-text"])


def test_what_is_filed_is_what_was_read_in_a_shape_for_epic_and_oracle(home):
    review = home.review()
    review.save()
    assert sent(home) == []
    page = follow(review, "/note")
    assert text_of(page).partition("\n")[2] == text_of(review).partition("\n")[2]
    filed = page.send("file")
    assert ("filed" in filed, "file" in filed) == (True, False)
    [note] = sent(home)
    DocumentReference.model_validate(note)
    [content] = note["content"]
    assert b64decode(content["attachment"]["data"]).decode() == text_of(page)
    assert content["attachment"]["contentType"] == "text/plain;charset=utf-8"
    assert (note["status"], note["docStatus"]) == ("current", "final")
    assert note["type"]["coding"] == [{"system": "http://loinc.org", "code": "34111-5"}]
    assert note["category"][0]["coding"][0]["code"] == "clinical-note"
    assert (note["subject"], note["author"]) == (
        {"reference": "Patient/af-low-risk"},
        [{"reference": "Practitioner/doctor"}],
    )
    assert note["context"]["encounter"] == [{"reference": "Encounter/af-low-risk-visit"}]
    assert "T" in note["context"]["period"]["end"]
    assert "authenticator" not in note


def test_a_server_can_have_drafts_and_a_type_of_its_own(ward, ehr):
    own = {"system": "urn:example:notes", "code": "72"}
    site = ward("af-low-risk", servers=[{"url": ehr.url, "note_status": "preliminary", "note_type": own}])
    assert "sign it in the EHR" in note_page(site).send("file")["filed"]
    [note] = sent(site)
    assert (note["docStatus"], note["type"]["coding"]) == ("preliminary", [own])


def test_a_token_that_may_only_write_notes_sends_no_search(home, monkeypatch):
    conditions, create = [], home.ehr.create
    monkeypatch.setattr(home.ehr, "create", lambda note, condition: conditions.append(condition) or create(note, "-x-"))
    home.review()
    [asked] = home.ehr.authorizations.values()
    assert [scope for scope in asked["scope"].split() if NOTE in scope] == [f"patient/{NOTE}.write"]
    home.ehr.token_reply = {"scope": asked["scope"]}
    assert "filed" in note_page(home).send("file")
    assert conditions == [None]


@pytest.mark.parametrize("fault", [hang_up, reply(outcome(), 504)], ids=["lost", "gateway"])
def test_after_an_unclear_reply_it_is_sent_again_only_by_one_who_has_looked(home, fault):
    home.ehr.write_faults[NOTE] = fault
    page = note_page(home)
    assert "unconfirmed" in page.send("file")
    home.ehr.write_faults.clear()
    assert "unconfirmed" in page.send("file")
    home.measure("8867-4", 80, "/min", "vital-signs")
    relaunched = note_page(home)
    assert (relaunched.send("file").status, len(sent(home))) == (422, 1)
    assert "filed" in relaunched.send("file", again="yes")
    relaunched.send("file", again="yes")
    assert len(sent(home)) == 2


def test_a_worker_that_dies_while_it_waits_for_the_ehr_leaves_no_way_to_a_duplicate(home, monkeypatch):
    page, send = note_page(home), filing._send

    def die(*arguments):
        send(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(filing, "_send", die)
        page.send("file")
    assert "unconfirmed" in page.send("file")
    assert len(sent(home)) == 1


def test_a_refused_note_can_be_tried_again(home):
    home.ehr.write_faults[NOTE] = reply(outcome(), 422)
    refused = note_page(home).send("file")
    assert "refused" in refused
    assert [note["content"][0]["attachment"]["contentType"] for note in sent(home)] == list(filing.CONTENT_TYPES)
    home.ehr.write_faults.clear()
    assert "filed" in refused.send("file")
    assert len(home.ehr.held(NOTE)) == 1


def test_a_note_that_the_chart_has_overtaken_is_not_filed(home):
    page = note_page(home)
    home.measure("2823-3", 6.9, "mmol/L")
    stopped = page.send("file")
    assert (stopped.status, sent(home)) == (409, [])
    assert "Potassium 6.9" in stopped["note-text"]


def test_a_changed_note_is_a_second_one_and_the_store_keeps_no_text(home):
    page = note_page(home)
    home.measure("8867-4", 81, "/min", "vital-signs")
    filed = page.send("file")
    assert ("earlier" in filed, filed.send("file").status, len(sent(home))) == (True, 422, 1)
    assert "filed" in filed.send("file", again="yes")
    rows = runtime(home.http.application).store.database.run(lambda db: db.execute(actions.select()).all())
    assert rows
    assert not [word for word in ("AFFORD", "af-low-risk") if word in json.dumps(list(map(tuple, rows)))]


def test_only_a_clinician_with_this_sessions_form_can_file(home):
    page = note_page(home)
    assert page.send("file", form_key=note_page(home).form["form_key"]).status == 403
    home.ehr.claims = {"fhirUser": "Patient/af-low-risk"}
    review = home.review()
    path = review.response.request.path
    assert "finish" not in review
    assert Page(home.http, home.http.post(f"{path}note", data=page.form, headers=HTML)).status == 403
    assert visit(home.http, f"{path}handout/af-discharge").status == 409
    assert sent(home) == []


def test_nothing_is_offered_from_answers_that_are_not_saved(home):
    assert "finish-steps" not in home.review().update(symptoms_settled="no")


def test_the_handout_goes_when_discharge_stops_holding(ward):
    home = ward("af-low-risk", handouts={"all": {"contact": "Call <b>555-0100</b>"}})
    sheet = follow(home.review(), "/handout")
    assert "Going home with atrial fibrillation" in sheet["sheet"]
    assert sheet["contact"] == "Call <b>555-0100</b>"
    figures = [figure["class"] for figure in sheet.find("use", "risk")]
    assert (len(figures), figures.count("certain"), "up to about 9 " in sheet["risk"]) == (100, 9, True)
    home.measure("8867-4", 135, "/min", "vital-signs")
    again = visit(home.http, sheet.response.request.path)
    assert (sheet.response.headers["Refresh"], again.status, "sheet" in again) == ("60", 409, False)
    assert "handout" not in home.review()
