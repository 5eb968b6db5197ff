import re
from datetime import UTC, datetime

import pytest

from pathways import PATHWAYS
from service.demo import samples
from tests.service.caller import resources, suggestions
from tests.service.fhir_server import outcome, reply
from tests.service.pages.browser import launch, visit
from tests.service.pages.conftest import SPRAIN

pytestmark = pytest.mark.usefixtures("quick_searches")

MARKUP = '<img src=x onerror="alert(1)"> [a](//b) **c**'


def test_every_sample_shows_its_card_with_nothing_answered(ward):
    ward = ward("no-card")
    assert "AF is from before" in ward.review()["result"]
    for name in samples.catalog().keys() - {"no-card"}:
        ward.patient, ward.ehr.resources = name, resources(name)
        page, [card, *_] = ward.review(), ward.cards()
        assert page["summary"] == card["summary"]
        assert ("next-step" in page) == bool(suggestions([card]))
        assert {name for name, value in page.form.items() if value} <= {"form_key", "asked"}
        assert not re.search("Inputs|Against discharge", page["result"])
        assert not [tag for tag, attrs, _ in page.tags if "style" in attrs or tag == "style"]
        ids = [attrs["id"] for _, attrs, _ in page.tags if "id" in attrs]
        assert len(ids) == len(set(ids))


def test_the_result_follows_the_answers_while_the_questions_keep_their_places(ward):
    ward = ward(af_rule="afford")
    page = ward.review()
    assert page.questions == ["no_clinical_heart_failure", "chest_radiograph"]
    reads = len(ward.ehr.calls)
    answered = page.update(no_clinical_heart_failure="yes", chest_radiograph="normal")
    assert "consider discharge" in answered["summary"] and "Not saved yet" in answered["result"]
    assert "0–538 pg/mL Assumed" in answered["row-bnp_pg_ml"]
    assert answered.questions == page.questions
    assert answered.update(no_clinical_heart_failure="", chest_radiograph="")["summary"] == page["summary"]
    assert (len(ward.ehr.calls), ward.ehr.writes, suggestions(ward.cards())) == (reads, [], [])


def test_an_answer_can_open_further_questions(ward):
    ward = ward("cardiac-arrest")
    ward.ehr.resources = [r for r in ward.ehr.resources if r["resourceType"] != "QuestionnaireResponse"]
    page = ward.review()
    after = page.update(comatose="yes", shockable_rhythm="no", witnessed="no")
    assert after.questions[: len(page.questions)] == page.questions
    assert "pupils_reactive" in set(after.questions) - set(page.questions)
    assert "group 4 of 4" in after["summary"]
    assert not re.search("absolutely|moderately", after.response.text)


def test_an_input_shows_its_value_age_original_unit_and_source(ward):
    ward = ward()
    ward.measure("2160-0", 70.72, "umol/L", minutes_ago=20)
    source = f"Observation/{ward.ehr.resources[-1]['id']}"
    assert f"0.8 mg/dL Charted 20 min ago · “70.72 umol/L” · {source}" in ward.review()["row-creatinine_mg_dl"]


def test_a_correction_can_fail_a_gate_and_never_passes_one(ward):
    ward = ward("af-blocked")
    page = ward.review().update(heart_rate_2h="70", hemoglobin_g_dl="8")
    assert "failed" in page["gate-heart-rate"] and "failed" in page["gate-abnormal-result"]
    assert "failed" not in page["gate-oxygen"]


def test_an_entry_that_cannot_be_read_withholds_a_low_result_and_the_save(ward):
    ward = ward("af-low-risk")
    page = ward.review().save(hemoglobin_g_dl="81", chest_radiograph="normal")
    assert (page.status, ward.ehr.writes) == (422, [])
    assert "Did you mean g/L?" in page["error-hemoglobin_g_dl"] and "withheld" in page and "Low" not in page["bar"]
    assert (page.form["hemoglobin_g_dl"], page.form["chest_radiograph"]) == ("81", "normal")


def test_an_answer_that_cannot_count_says_why(ward):
    ward = ward("af-low-risk")
    ward.chart("Observation", -3, status="registered", code={"text": "Ferritin"})
    page = ward.review().update(workup_reviewed="yes", chest_radiograph="normal")
    assert "failed" in page["gate-work-pending"]
    assert "cannot count yet" in page["row-workup_reviewed"] and "cannot" not in page["row-chest_radiograph"]


def test_a_finding_that_was_shown_is_cleared_though_it_is_dated_a_little_ahead(ward):
    ward = ward("af-low-risk")
    ward.chart("Condition", -3, code=SPRAIN)
    assert "failed" in ward.review()["gate-other-diagnosis"]
    assert "failed" not in ward.review().update(no_other_illness="yes")["gate-other-diagnosis"]


def test_an_unstable_patient_gets_no_figure_from_any_pathway(ward):
    ward = ward("af-low-risk")
    [order] = [r for r in resources("cardiac-surgery") if r["resourceType"] == "ServiceRequest"]
    ward.ehr.resources.append(order | {"subject": {"reference": "Patient/af-low-risk"}})
    surgery = visit(ward.http, ward.review().path.replace("af-discharge", "cardiac-surgery"))
    assert "EuroSCORE II" in surgery["summary"]
    ward.measure("8480-6", 80, "mm[Hg]", "vital-signs")
    for page in (surgery.save(), visit(ward.http, surgery.path), ward.review()):
        assert "unstable" in page["summary"]
        assert not re.search("AFFORD|EuroSCORE", page["main"]) and not page.find("svg")
    assert "Cardiac surgery is not assessed" in visit(ward.http, surgery.path)["instead"]
    assert ward.ehr.writes == []


@pytest.mark.parametrize(
    ("patient", "entries"),
    [("af-concern", {}), ("chest-pain-rising-troponin", {}), ("chest-pain-low-risk", {"st_depression": "yes"})],
)
def test_a_serious_finding_is_never_shown_beside_the_word_low(ward, patient, entries):
    page = ward(patient).review().update(**entries)
    assert "Serious finding" in page["result"]
    assert not re.search(r"\blow\b|rule out", page["main"].replace(patient, ""), re.IGNORECASE)
    assert "gauge" not in page and "person" not in page


def test_a_rule_that_is_failed_shows_no_score_under_its_threshold(ward):
    page = ward("chest-pain-low-risk").review()
    assert "gauge" in page
    page = page.update(known_cad="yes")
    assert "not low risk" in page["summary"] and "gauge" not in page and "low" not in page["other-scores"].lower()


def test_discharge_on_criteria_is_never_called_low_risk(ward):
    page = ward().review().update(af_is_primary="yes", symptoms_settled="yes", bnp_pg_ml="300", age_years="70")
    assert "next-step" in page and "Discharge criteria met" in page["status"]
    assert "Low risk" not in page["main"] and "at or over" in page.find("svg", "result")[0]["aria-label"]
    assert "Not ready for discharge" in page.update(ecg_reassuring="no")["status"]


@pytest.mark.parametrize(
    ("patient", "limit", "score"),
    [
        ("chest-pain-low-risk", "HEART 4 or more", "heart"),
        ("chest-pain-one-hour", "HEART 4 or more", "heart"),
        ("syncope-low-risk", "Score 1 or more", "canadian-syncope-risk-score"),
    ],
)
def test_a_points_score_is_drawn_against_its_limit_whichever_rule_leads(ward, patient, limit, score):
    page = ward(patient).review()
    assert limit in page["gauge"] and " under " in page.find("svg", "result")[0]["aria-label"]
    assert f"picture-where-the-{score}-points-come-from" in page


def test_a_low_score_that_a_finding_overrules_is_not_drawn_as_100_people(ward):
    page = ward("syncope-low-risk").review()
    assert "person" in page
    page = page.update(qrs_duration_ms="140")
    assert "not low risk" in page["summary"] and "person" not in page and "gauge" not in page


def test_troponins_are_drawn_against_their_limit(ward):
    page = ward("chest-pain-rising-troponin").review()
    picture = "picture-troponins-against-their-limit"
    assert re.search("12 ng/L .* later 47 ng/L .* limit, 14 ng/L", page[picture])
    first, second = (float(r["width"][:-1]) for r in page.find("rect", picture) if r["class"] == "certain")
    limit = next(float(line["x1"][:-1]) for line in page.find("line", picture) if line["class"] == "limit")
    assert (first / limit, second / limit) == pytest.approx((12 / 14, 47 / 14), rel=0.02)


def test_the_limit_has_its_own_label_and_stands_clear_of_the_results(ward):
    page, picture = ward("chest-pain-low-risk").review(), "picture-troponins-against-their-limit"
    [label] = page.find("text", picture)
    assert {line["x1"] for line in page.find("line", picture) if line["class"] == "limit"} == {label["x"]}
    assert "Limit 14" in page[picture] and float(label["x"][:-1]) < 65


def test_a_troponin_with_no_top_leaves_the_limit_and_the_other_results_in_view(ward):
    ward, picture = ward("chest-pain-rising-troponin"), "picture-troponins-against-their-limit"
    [second] = [o for o in ward.ehr.held("Observation") if o.get("valueQuantity", {}).get("value") == 47]
    second["valueQuantity"] |= {"comparator": ">", "value": 5000}
    page = ward.review()
    first, second = (float(r["width"][:-1]) for r in page.find("rect", picture) if r["class"] == "certain")
    limit = next(float(line["x1"][:-1]) for line in page.find("line", picture) if line["class"] == "limit")
    assert 5 < first < limit < 75 < second and "logarithmic" in page[picture]


def test_an_assessment_that_was_asked_for_never_gives_way_to_another_in_silence(ward):
    ward = ward("icd-counseling")
    ward.ehr.token_reply = {"appContext": "cardiac-surgery"}
    page = ward.review()
    assert page["summary"].startswith("Cardiac surgery is not assessed") and "until it is signed" in page["unsigned"]
    other, own = page.find("a", "tabs")
    assert "aria-current" in own and "of 100 people" in visit(ward.http, other["href"])["summary"]
    assert visit(ward.http, other["href"] + "-misspelt").status == 404


@pytest.mark.parametrize("pathway", PATHWAYS)
def test_any_pathway_that_does_not_apply_says_why(ward, pathway):
    ward = ward("no-card")
    ward.ehr.token_reply = {"appContext": pathway}
    assert re.search(r"is not assessed: \w", ward.review()["summary"])


def test_chart_text_stays_text(ward):
    ward = ward()
    page = ward.review()
    ward.ehr.held("Patient")[0]["name"] = [{"text": MARKUP}]
    ward.chart("Condition", code={"text": MARKUP})
    ward.measure("718-7", 13, MARKUP)
    for shown in (page.save(bnp_pg_ml="50"), ward.review().update(bnp_pg_ml=MARKUP)):
        assert "onerror" in shown["gates"] and "**c**" in shown["gates"]
        assert not shown.find("img") and all(link["href"].startswith("#") for link in shown.find("a"))
    assert MARKUP in shown["patient"]


def test_a_failed_query_never_reads_as_nothing_to_report(ward):
    ward = ward()
    ward.ehr.faults["Encounter"] = ward.ehr.faults["Condition"] = reply(outcome(), 500)
    assert "not an all-clear" in ward.review()["result"]


def test_the_link_opens_its_own_pathway_and_an_untrusted_context_changes_nothing(ward):
    ward = ward()
    ward.ehr.held("Patient")[0]["birthDate"] = "1940-01-01"
    for context, pathway in (("af-anticoagulation",) * 2, (MARKUP, "af-discharge"), ({"a": 1}, "af-discharge")):
        ward.ehr.token_reply = {"appContext": context}
        page = ward.review()
        assert page.path.endswith(pathway) and len(page.find("a", "tabs")) == 2


@pytest.mark.parametrize("year", [2001, 2150])
def test_with_no_clock_answers_count_however_the_chart_is_dated(ward, year):
    ward = ward(clock="latest")
    ward.ehr.resources = [
        e["resource"] for e in samples.bundle(ward.patient, datetime(year, 1, 1, tzinfo=UTC))["entry"]
    ]
    page = launch(ward.http, ward.ehr, ward.patient).save(hemoglobin_g_dl="9").save(hemoglobin_g_dl="13")
    assert "13 g/dL Entered by you" in page["row-hemoglobin_g_dl"]
