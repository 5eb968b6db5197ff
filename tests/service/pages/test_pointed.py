import pytest

from pathways import PATHWAYS
from pathways.questions import ECG_REASSURING, POINTED
from tests.service.caller import blockers, suggestions
from tests.service.pages.browser import visit

pytestmark = pytest.mark.usefixtures("quick_searches")

RADIOGRAPH = {"coding": [{"system": "http://loinc.org", "code": "36643-5"}]}
ECG = {"coding": [{"system": "http://loinc.org", "code": "11524-6"}]}
AF = {"coding": [{"system": "http://hl7.org/fhir/sid/icd-10-cm", "code": "I48.0"}]}


def flagged(ward, name, minutes_ago=30, **members):
    laboratory = {"status": "final", "category": [{"coding": [{"code": "laboratory"}]}], "code": {"text": name}}
    result = {"valueQuantity": {"value": 987, "unit": "ng/mL"}, "interpretation": [{"coding": [{"code": "H"}]}]}
    ward.chart("Observation", minutes_ago, **laboratory | result | members)
    return f"Observation/{ward.ehr.resources[-1]['id']}"


def covered(ward):
    response = ward.ehr.held("QuestionnaireResponse")[-1]
    named = (each["valueString"] for each in response["extension"] if each["url"] == "urn:cardiac-cds:covers")
    return {name.partition("#")[0] for name in named}


def test_no_pointed_question_or_aid_is_offered_without_a_finding(ward):
    page = ward("chest-pain-low-risk").review()
    hidden = {*POINTED, *PATHWAYS["chest-pain"].aid_questions} - {ECG_REASSURING}
    assert "pointed" not in page and not page.form.keys() & {item.name for item in hidden}


def test_findings_stay_beside_their_question_before_and_after_it_is_answered(ward):
    ward = ward("af-low-risk")
    source = flagged(ward, "Ferritin")
    page = ward.review()
    assert "Ferritin 987 ng/mL" in page["pointed-findings_explained"] and "Notable Ferritin" in page["gates"]
    saved = page.save(findings_explained="yes")
    assert suggestions(ward.cards()) and covered(ward) == {source}
    assert "explained" in saved["raised-findings_explained"] and "Ferritin 987" in saved["explained"]
    saved.save(**{"findings_explained.withdraw": "yes"})
    assert not suggestions(ward.cards())


def test_a_result_that_arrives_late_with_an_early_time_reopens_the_question(ward):
    ward = ward("af-low-risk")
    first = flagged(ward, "Ferritin")
    ward.review().save(findings_explained="yes")
    second = flagged(ward, "Myoglobin", minutes_ago=60)
    assert not suggestions(ward.cards())
    page = ward.review()
    assert "open again" in page["row-findings_explained"]
    page.save(findings_explained="yes")
    assert suggestions(ward.cards()) and covered(ward) == {first, second}


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("Encounter", {"reasonCode": [{"text": "Sore knee"}, {"text": "Night sweats"}]}),
        ("Encounter", {"location": [{"location": {"display": "5 East"}, "status": "reserved"}]}),
        ("Observation", {"valueQuantity": {"value": 98700, "unit": "ng/mL"}}),
        ("Observation", {"note": [{"text": "Critical, called to the ward"}]}),
    ],
)
def test_an_entry_that_is_edited_with_no_time_of_the_change_reopens_the_question(ward, kind, change):
    ward = ward("af-low-risk")
    flagged(ward, "Ferritin")
    ward.ehr.held("Encounter")[-1]["reasonCode"] = [{"text": "Sore knee"}]
    ward.review().save(findings_explained="yes")
    assert suggestions(ward.cards())
    ward.ehr.held(kind)[-1].update(change)
    assert not suggestions(ward.cards())
    ward.review().save(findings_explained="yes")
    assert suggestions(ward.cards())


def test_a_yes_with_no_finding_beside_it_clears_none_that_comes_later(ward):
    ward = ward("af-low-risk")
    ward.review().save(ecg_reassuring="yes")
    ward.chart("DiagnosticReport", 30, status="final", code=ECG, conclusion="Sinus rhythm. Inferior infarct.")
    assert not suggestions(ward.cards())


def test_a_vital_sign_that_did_not_stop_the_save_is_not_cleared_unseen(ward):
    ward = ward("af-low-risk")
    flagged(ward, "Ferritin")
    ward.measure("9279-1", 26, "/min", "vital-signs", minutes_ago=150)
    page = ward.review()
    ward.measure("9279-1", 28, "/min", "vital-signs", minutes_ago=140)
    saved = page.save(findings_explained="yes")
    assert "saved in the chart" in saved["saved"] and "open again" in saved["row-findings_explained"]
    assert not suggestions(ward.cards())


def test_an_entry_with_no_date_is_cleared_once_it_has_been_in_view(ward):
    ward = ward("af-low-risk")
    flagged(ward, "Ferritin", effectiveDateTime=None)
    ward.review().save(findings_explained="yes")
    assert suggestions(ward.cards())
    flagged(ward, "Myoglobin", effectiveDateTime=None)
    assert not suggestions(ward.cards())


def test_a_report_is_quoted_and_can_be_read_whole(ward):
    ward = ward("chest-pain-low-risk")
    text = "The heart size is normal. There is a 9 mm nodule in the <b>left</b> apex."
    ward.chart("DiagnosticReport", 30, status="final", code=RADIOGRAPH, conclusion=text)
    page = ward.review()
    assert "“There is a 9 mm nodule" in page["raised-imaging_reassuring"] and text in page["raised-imaging_reassuring"]
    page.save(imaging_reassuring="yes")
    assert suggestions(ward.cards())


def test_the_embolism_rules_are_filled_from_the_chart_and_follow_the_answers(ward):
    ward, name = ward("chest-pain-low-risk"), "embolism_not_suspected"
    ward.measure("8867-4", 104, "/min", "vital-signs", minutes_ago=200)
    page = ward.review()
    assert "104" in page[f"raised-{name}"] and "heart rate 104/min" in page[f"aids-{name}"]
    assert "Not recorded" in page["row-prior_pe_or_dvt"] and "hemoptysis" not in page.questions
    noes = dict.fromkeys(("dvt_signs", "pe_most_likely", "immobilized_or_recent_surgery", "hemoptysis"), "no")
    assert "1.5 points" in page.update(**noes)[f"worked-{name}"]
    page = page.update(**noes | {"hemoptysis": "yes"})
    assert "2.5 points" in page[f"worked-{name}"] and "hemoptysis" in page[f"raised-{name}"]
    assert "failed" in page["gate-embolism"]
    page.save(**{name: "yes"})
    assert "embolism" not in blockers(ward.cards())


def test_no_rule_reassures_beside_a_serious_finding(ward):
    ward = ward("chest-pain-rising-troponin")
    ward.measure("8867-4", 104, "/min", "vital-signs", minutes_ago=100)
    page = ward.review()
    assert "pointed" not in page and not page.find("a", "gates")
    page = page.update(embolism_not_suspected="yes")
    assert "pointed-embolism_not_suspected" in page and "aids-embolism_not_suspected" not in page
    assert "Serious" in page["gate-troponin"]


def test_a_typed_value_is_still_explained_once_it_is_saved(ward):
    ward = ward("af-low-risk")
    page = ward.review().update(spo2_percent="94")
    assert "94" in page["raised-embolism_not_suspected"]
    page.save(embolism_not_suspected="yes")
    assert "embolism" not in blockers(ward.cards())


def test_a_yes_can_be_given_again_beside_a_clue_that_is_entered_with_it(ward):
    ward = ward("af-low-risk")
    ward.measure("2708-6", 94, "%", "vital-signs")
    page = ward.review().save(embolism_not_suspected="yes")
    assert "failed" in page.update(hemoptysis="yes")["gate-embolism"]
    page.save(hemoptysis="yes", embolism_not_suspected="yes")
    assert "embolism" not in blockers(ward.cards())


def test_one_answer_serves_two_pathways(ward):
    ward = ward("chest-pain-low-risk")
    ward.chart("Condition", 100, code=AF)
    flagged(ward, "Ferritin")
    page = ward.review().save(findings_explained="yes")
    tabs = [visit(ward.http, link["href"]) for link in page.find("a", "tabs")]
    assert sum("Ferritin" in tab["explained"] for tab in tabs if "explained" in tab) == 2
