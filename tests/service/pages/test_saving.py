import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from harness.signer import Signer
from service.store.answers import Owner
from service.store.errors import StoreUnavailable
from tests.service.caller import PUBLIC_URL, blockers, resources, suggestions
from tests.service.fhir_server import hang_up, outcome, reply
from tests.service.pages.conftest import SPRAIN
from tests.service.pages.smart_ehr import SmartEhr

pytestmark = pytest.mark.usefixtures("quick_searches")

SETTLING = {"no_clinical_heart_failure": "yes", "chest_radiograph": "normal"}
CHEST_PAIN = {"heart_history": "slightly_suspicious", "heart_ecg": "normal"} | dict.fromkeys(
    ("new_ischemic_ecg", "family_history_cad", "obesity", "current_or_recent_smoker"), "no"
)
ECG = {"coding": [{"system": "http://loinc.org", "code": "11524-6"}], "text": "ECG"}


def kinds_written(ward):
    return [resource["resourceType"] for resource in ward.ehr.writes]


def refuse_writes(ward, how=None):
    ward.ehr.write_faults = dict.fromkeys(("QuestionnaireResponse", "RiskAssessment"), how or reply(outcome(), 403))


@pytest.mark.parametrize(
    ("patient", "answers"), [("af-needs-answers", SETTLING), ("chest-pain-needs-answers", CHEST_PAIN)]
)
def test_saved_answers_give_the_card_that_the_page_promised(ward, patient, answers):
    ward = ward(patient)
    assert not suggestions(ward.cards())
    drafted = ward.review().update(**answers)
    saved, [card] = drafted.save(), ward.cards()
    assert suggestions([card]) and card["summary"] == drafted["summary"] == saved["summary"]
    assert "saved in the chart" in saved["saved"]
    assert ward.saved_answers()[0].keys() == answers.keys()
    [response], [assessment] = ward.ehr.held("QuestionnaireResponse"), ward.ehr.held("RiskAssessment")
    assert response["author"] == assessment["performer"] == {"reference": "Practitioner/doctor"}
    basis = {source["reference"] for source in assessment["basis"]}
    assert f"QuestionnaireResponse/{response['id']}" in basis
    assert basis < {f"{resource['resourceType']}/{resource['id']}" for resource in ward.ehr.resources}
    assert ward.service.runtime.store.answers.find(Owner("", ward.ehr.url, patient)) == []


def test_it_writes_once_however_often_save_is_pressed(ward):
    ward = ward()
    page = ward.review()
    with ThreadPoolExecutor(3) as presses:
        pages = list(presses.map(lambda _: page.save(**SETTLING), range(3)))
    assert all("saved in the chart" in saved["saved"] for saved in (*pages, page.save(**SETTLING)))
    assert "filed in the chart" in pages[0].save(**SETTLING)["saved"]
    assert kinds_written(ward) == ["QuestionnaireResponse", "RiskAssessment"]


def test_only_what_the_clinician_changed_is_saved(ward):
    ward = ward()
    ward.review().save(hemoglobin_g_dl="13.7", sotalol="no", creatinine_mg_dl="0.9", bnp_pg_ml="<100", lvef="3")
    assert ward.saved_answers() == [{"creatinine_mg_dl": {"valueDecimal": 0.9}, "bnp_pg_ml": {"valueString": "<100.0"}}]


@pytest.mark.parametrize("minutes_ago", [0, 90])
def test_a_diagnosis_that_arrives_before_save_is_not_cleared_unseen(ward, minutes_ago):
    ward = ward("af-low-risk")
    ward.chart("Condition", 100, code=SPRAIN)
    page = ward.review()
    ward.chart("Condition", minutes_ago, code={"text": "Abdominal pain"})
    refused = page.save(no_other_illness="yes")
    assert (refused.status, ward.ehr.writes) == (409, [])
    assert "Abdominal pain" in refused["changed"] and "Sprain" not in refused["changed"]
    assert "other-diagnosis" in blockers(ward.cards())
    assert "saved in the chart" in refused.save(findings_explained="yes")["saved"]
    assert suggestions(ward.cards())


def test_nor_is_an_ecg_a_result_or_the_very_value_being_corrected(ward):
    ward = ward()
    for arrives, said in (
        (lambda: ward.chart("DiagnosticReport", 30, status="final", code=ECG), "Report: ECG"),
        (lambda: ward.measure("718-7", 11.5, "g/dL", minutes_ago=30), "11.5 g/dL"),
        (lambda: ward.measure("8310-5", 37.9, "Cel", "vital-signs", minutes_ago=190), "temperature 37.9"),
    ):
        page = ward.review()
        arrives()
        assert said in page.save(temperature_c="36.5")["changed"]
    assert ward.ehr.writes == []


def test_nor_is_an_old_diagnosis_that_becomes_a_reason_for_the_visit(ward):
    ward = ward("af-low-risk")
    ward.chart("Condition", 1_000_000, id="old", code={"text": "Colitis"}, encounter=None)
    page = ward.review()
    ward.ehr.held("Encounter")[0]["reasonReference"] = [{"reference": "Condition/old"}]
    assert "Colitis" in page.save(no_other_illness="yes")["changed"]


def test_a_monitor_that_keeps_charting_does_not_stop_a_save(ward):
    ward = ward()
    page = ward.review()
    ward.measure("8867-4", 83, "/min", "vital-signs")
    saved = page.save(**SETTLING)
    assert "saved in the chart" in saved["saved"] and "now 83" in saved["changed"]


def test_a_vital_sign_that_changes_the_result_is_pointed_out_before_anything_is_saved(ward):
    ward = ward()
    page = ward.review()
    ward.measure("8867-4", 120, "/min", "vital-signs")
    assert "now 120" in page.send("refresh")["changed"]
    refused = page.save(**SETTLING)
    assert (refused.status, ward.ehr.writes) == (409, [])
    assert "Heart rate: was" in refused["changed"] and "failed" in refused["gate-heart-rate"]
    assert "saved in the chart" in refused.save()["saved"]


def test_a_value_that_was_typed_earlier_is_no_change_in_the_chart(ward):
    saved = ward().review().save(heart_rate_2h="90", hemoglobin_g_dl="12").save(chest_radiograph="normal")
    assert "saved in the chart" in saved["saved"] and "changed" not in saved


def test_a_dose_given_since_the_page_opened_is_not_cleared_unseen(ward):
    ward = ward()
    page = ward.review()
    ward.chart("MedicationAdministration", 20, status="completed", medicationCodeableConcept={"text": "Acetaminophen"})
    assert "Dose given: Acetaminophen" in page.save(**SETTLING)["changed"]


def last_filed(ward):
    return ward.ehr.writes[-1]["note"][0]["text"]


@pytest.mark.parametrize("searchable", [True, False])
def test_the_last_assessment_filed_is_the_one_last_saved(ward, searchable):
    ward = ward("af-low-risk")
    if not searchable:
        ward.ehr.faults["RiskAssessment"] = reply(outcome(), 403)
    ward.measure("8867-4", 76, "/min", "vital-signs", minutes_ago=1)
    pulse = ward.ehr.resources[-1]["valueQuantity"]
    for rate in (128, 76, 128, 76):
        pulse["value"] = rate
        saved = ward.review().save()
        assert "is filed" in saved["saved"] and last_filed(ward) == saved["summary"]
    pulse["value"] = 170
    assert "no longer hold" in saved.save().save()["saved"] and "unstable" in last_filed(ward)
    assert "prediction" not in ward.ehr.writes[-1]


def test_nothing_is_saved_while_part_of_the_chart_is_out_of_sight(ward):
    ward = ward()
    page = ward.review()
    ward.ehr.faults["Condition"] = reply(outcome(), 500)
    assert "did not send all diagnoses" in page.save(**SETTLING)["problem"]
    assert ward.ehr.writes == []
    ward.ehr.faults.clear()
    assert "saved in the chart" in page.save(**SETTLING)["saved"]


@pytest.mark.parametrize(
    ("patient", "name", "value", "kind", "entry"),
    [
        ("af-low-risk", "no_other_illness", "yes", "Condition", {"code": SPRAIN}),
        ("chest-pain-low-risk", "ecg_reassuring", "yes", "DiagnosticReport", {"code": ECG, "status": "final"}),
    ],
)
def test_a_reopened_answer_is_renewed_only_by_giving_it_again(ward, patient, name, value, kind, entry):
    ward = ward(patient)
    ward.review().save(**{name: value})
    ward.chart(kind, **entry)
    page = ward.review()
    assert page.form[name] == ""
    assert "open again" in page[f"row-{name}"] and "Unknown" in page[f"row-{name}"]
    page = page.save(follow_up_arranged="yes")
    assert ward.saved_answers()[-1].keys() == {"follow_up_arranged"} and not suggestions(ward.cards())
    assert "open again" not in page.save(**{name: value})[f"row-{name}"]


@pytest.mark.parametrize("how", [reply(outcome(), 403), reply(b"<h1>Sign in</h1>"), hang_up])
def test_answers_that_the_ehr_refuses_still_reach_the_next_card(ward, how):
    ward = ward()
    refuse_writes(ward, how)
    saved = ward.review().save(**SETTLING)
    assert "refused your answers" in saved["saved"] and "not filed" in saved["saved"]
    assert "Entered by you" in saved["row-chest_radiograph"]
    assert suggestions(ward.cards())
    saved.save(chest_radiograph="acute")
    assert not suggestions(ward.cards())


def test_so_do_answers_that_it_takes_and_never_returns(ward):
    ward = ward()
    ward.ehr.hides_writes = True
    assert "kept them" in ward.review().save(**SETTLING)["saved"]
    assert suggestions(ward.cards())


def renamed(chart, old, new):
    return json.loads(json.dumps(chart).replace(old, new))


def test_kept_answers_reach_no_other_visit_patient_or_server(ehr, ward):
    chart = resources("af-needs-answers")
    with SmartEhr(chart) as elsewhere:
        ward = ward(fhir_servers=[ehr.url, elsewhere.url])
        refuse_writes(ward)
        ward.review().save(**SETTLING)
        assert suggestions(ward.cards())
        ehr.resources = renamed(chart, "af-needs-answers-visit", "next-visit")
        assert not suggestions(ward.cards())
        ward.patient, ehr.resources = "twin", renamed(chart, 'af-needs-answers"', 'twin"')
        assert not suggestions(ward.cards())
        ward.patient, ward.ehr = "af-needs-answers", elsewhere
        assert not suggestions(ward.cards())


def test_answers_are_kept_for_the_one_client_of_the_server_or_not_at_all(ehr, ward, tmp_path):
    signer = Signer()
    north, south = (signer.client(tmp_path, issuer) for issuer in ("north", "south"))

    def is_suggested(ward, issuer):
        token = signer.bearer(f"{PUBLIC_URL}/cds-services/cardiac-risk", iss=issuer)
        return bool(suggestions(ward.cards(headers={"Authorization": token})))

    shared = ward(clients=[north, south])
    refuse_writes(shared)
    assert "cannot be kept here" in shared.review().save(**SETTLING)["problem"]
    assert not is_suggested(shared, "south")
    own = ward(clients=[north, south | {"fhir_servers": ehr.url}])
    assert "kept them" in own.review().save(**SETTLING)["saved"]
    assert is_suggested(own, "south")
    # The two apps share a store, and in this one both clients may read the server.
    assert is_suggested(shared, "south") and not is_suggested(shared, "north")


def test_a_card_suggests_nothing_while_kept_answers_cannot_be_read(ward, monkeypatch):
    ward = ward("af-low-risk")

    def down(_):
        raise StoreUnavailable("down")

    monkeypatch.setattr(ward.service.runtime.store.answers, "find", down)
    assert blockers(ward.cards()) == {"incomplete-chart"}


def test_an_answer_that_ends_the_card_can_be_undone(ward):
    ward = ward("icd-counseling")
    saved = ward.review().save(lvef_percent="50")
    assert "not assessed" in saved["summary"] and ward.cards() == []
    assert kinds_written(ward) == ["QuestionnaireResponse"]
    assert "of 100 people" in saved.save(lvef_percent="30")["summary"]


def test_an_answer_clears_a_diagnosis_that_bears_only_todays_date(ward):
    ward = ward("af-low-risk")
    today = datetime.now(UTC).date().isoformat()
    ward.chart("Condition", 0, code=SPRAIN, recordedDate=today)
    assert not suggestions(ward.cards())
    ward.review().save(no_other_illness="yes")
    assert suggestions(ward.cards())
    ward.chart("Condition", 0, code={"text": "Abdominal pain"}, recordedDate=today)
    assert not suggestions(ward.cards())
