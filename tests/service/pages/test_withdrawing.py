import json

import pytest

from tests.service.caller import suggestions
from tests.service.fhir_server import outcome, reply
from tests.service.pages.browser import visit

pytestmark = pytest.mark.usefixtures("quick_searches")


def withdrawing(name):
    return {f"{name}.withdraw": "yes"}


def dropping_extensions(ehr):
    """Makes the EHR store each item without them."""
    create = ehr.create

    def without(resource, condition):
        return create(json.loads(json.dumps(resource).replace('"extension"', '"dropped"')), condition)

    return without


@pytest.mark.parametrize("ehr_does", ["store it", "refuse it", "drop its extension"])
def test_a_withdrawn_answer_is_unknown_again_on_the_next_card(ward, monkeypatch, ehr_does):
    ward = ward()
    [before] = ward.cards()
    saved = ward.review().save(bnp_pg_ml="50", chest_radiograph="normal")
    assert suggestions(ward.cards())
    if ehr_does == "refuse it":
        ward.ehr.write_faults["QuestionnaireResponse"] = reply(outcome(), 403)
    if ehr_does == "drop its extension":
        monkeypatch.setattr(ward.ehr, "create", dropping_extensions(ward.ehr))
    page = saved.save(**withdrawing("bnp_pg_ml"), **withdrawing("chest_radiograph"))
    [after] = ward.cards()
    assert after["summary"] == page["summary"] == before["summary"]
    assert page.find("input", "row-bnp_pg_ml")[0]["placeholder"] == "Unknown" and "on-record" not in page


def test_a_correction_stands_beside_the_charted_value_which_can_be_restored(ward):
    ward = ward()
    row = "row-hemoglobin_g_dl"
    saved = ward.review().save(hemoglobin_g_dl="9")
    assert "9 g/dL Entered by you" in saved[row] and "The chart has 13.7 g/dL" in saved[row]
    assert "13.7 g/dL Charted" in saved.save(**withdrawing("hemoglobin_g_dl"))[row]


def test_a_new_entry_wins_over_a_tick_to_withdraw(ward):
    ward = ward("af-low-risk")
    ward.review().save(hemoglobin_g_dl="13").save(hemoglobin_g_dl="7", **withdrawing("hemoglobin_g_dl"))
    assert not suggestions(ward.cards())


def test_withdrawing_a_colleagues_bad_news_says_what_goes_and_stays_on_record(ward):
    ward = ward("af-low-risk")
    ward.ehr.claims = {"fhirUser": "Practitioner/night"}
    ward.review().save(chest_radiograph="acute")
    ward.ehr.claims = {"fhirUser": "Practitioner/day"}
    page = ward.review()
    assert "Entered by Practitioner/night" in page["row-chest_radiograph"]
    page = page.update(**withdrawing("chest_radiograph"))
    assert "radiograph" in page["lifted"] and not suggestions(ward.cards())
    history = page.save()["history"]
    assert "Withdrawn by you" in history and "Acute findings Entered by Practitioner/night" in history


def test_bad_news_that_came_after_the_page_was_opened_is_not_withdrawn_unseen(ward):
    ward = ward("af-low-risk")
    page = ward.review().save(chest_radiograph="normal")
    ward.review().save(chest_radiograph="acute")
    assert page.save(**withdrawing("chest_radiograph")).status == 409
    assert not suggestions(ward.cards())


def test_an_answer_is_withdrawn_in_the_form_in_which_it_was_given(ward):
    ward = ward("af-low-risk")
    ward.ehr.held("Patient")[0]["birthDate"] = "1940-01-01"
    page = ward.review().save(anticoagulation_addressed="yes")
    assert len(ward.cards()) == 1
    other = visit(ward.http, page.path.replace("af-discharge", "af-anticoagulation"))
    other.save(**withdrawing("anticoagulation_addressed"))
    assert len(ward.cards()) == 2


def test_an_unstable_patients_answers_stay_in_reach(ward):
    ward = ward("af-low-risk")
    ward.review().save(chest_radiograph="normal")
    ward.measure("8480-6", 80, "mm[Hg]", "vital-signs")
    page = ward.review()
    assert "unstable" in page["summary"] and "Withdraw" in page["on-record"] and "inputs" not in page


@pytest.mark.parametrize(
    ("patient", "name", "value"),
    [
        ("af-anticoagulation-gap", "anticoagulation_addressed", "yes"),
        ("icd-counseling", "nyha_class", "4"),
        ("cardiac-arrest", "in_hospital_arrest", "yes"),
    ],
)
def test_a_launch_with_no_card_lists_the_answer_that_ended_it(ward, patient, name, value):
    ward = ward(patient)
    ward.review().save().save(**{name: value})
    assert ward.cards() == [] and "no longer hold" in ward.ehr.writes[-1]["note"][1]["text"]
    page = ward.review()
    assert page.find("input", "on-record") and "Entered by you" in page[f"row-{name}"]
    page.save(**withdrawing(name))
    assert ward.cards()


def test_it_also_lists_them_beside_a_card_that_is_left(ward):
    ward = ward("af-low-risk")
    ward.ehr.held("Patient")[0]["birthDate"] = "1940-01-01"
    ward.ehr.token_reply = {"appContext": "af-anticoagulation"}
    ward.review().save(anticoagulation_addressed="yes")
    ward.ehr.token_reply = {}
    assert "Anticoagulation addressed Yes" in ward.review()["answered-af-anticoagulation"]
