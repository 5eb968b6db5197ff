from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cards.questionnaire_response import Entry, questionnaire_response
from cards.risk_assessment import risk_assessment
from pathways import PATHWAYS
from riskmodels.inputs import as_span
from tests.pathways.test_standing import arrested, failing, for_bypass, unprotected
from tests.patients import NOW, with_af, with_chest_pain

ENTRY = Entry(UUID(int=1), "pat", "ed", "Practitioner/1", NOW.timestamp())
AF = PATHWAYS["af-discharge"].inputs


def filed(patient):
    outcome = patient.outcome()
    return outcome.assessments[0], risk_assessment(outcome.assessments[0], outcome, ENTRY)


def read_back(answers):
    patient = with_af()
    patient.resources.append(questionnaire_response("af-discharge", answers, ENTRY))
    inputs = patient.assessed().inputs
    return {item: inputs[item.name].value for item in answers if inputs[item.name].origin == "answered"}


def test_every_kind_of_answer_is_read_back_as_it_was_given():
    typed = {"sotalol": "no", "age_years": "40-45", "chest_radiograph": "chronic", "af_frequency": "never,always"}
    answers = {AF[name]: AF[name].parse(text) for name, text in typed.items()}
    assert read_back(answers) == answers
    assert read_back({AF["age_years"]: 41}) == {AF["age_years"]: 41}


@given(st.sampled_from(["", "<", "<=", ">", ">=", "1-"]), st.floats(1, 5000))
def test_so_is_any_number_or_limit(comparator, number):
    answers = {AF["bnp_pg_ml"]: AF["bnp_pg_ml"].parse(f"{comparator}{number}")}
    assert read_back(answers) == answers


def test_a_risk_is_filed_as_a_percentage_with_its_sources():
    assessment, resource = filed(with_af())
    risk, stated = as_span(assessment.results["afford"].outputs["risk"]), resource["prediction"][0]["probabilityRange"]
    assert (stated["low"]["value"], stated["high"]["value"]) == pytest.approx((100 * risk.low, 100 * risk.high), 1e-4)
    assert (stated["low"]["system"], stated["low"]["code"]) == ("http://unitsofmeasure.org", "%")
    assert {"reference": assessment.inputs["hemoglobin_g_dl"].source} in resource["basis"]
    assert resource["method"]["coding"][0]["code"] == "afford"

    assessment, resource = filed(with_af().answer(chest_radiograph="normal"))
    exact = assessment.results["afford"].outputs["risk"]
    assert resource["prediction"][0]["probabilityDecimal"] == pytest.approx(100 * exact, 1e-4)


@pytest.mark.parametrize("patient", [with_chest_pain, unprotected, arrested, for_bypass, failing])
def test_every_pathway_files_what_its_card_says(patient):
    _, resource = filed(patient())
    assert resource["note"][0]["text"].replace("\\", "") == patient().cards()[0]["summary"]
    assert resource["prediction"] and "absolutely" not in str(resource)


@pytest.mark.parametrize(("measure", "value"), [("systolic", 80), ("potassium", 6.5)])
def test_no_figure_is_filed_beside_instability_or_a_serious_finding(measure, value):
    _, resource = filed(with_af().measure(measure, value, at=1))
    assert "prediction" not in resource
    assert any(note["text"].startswith("Against discharge") and str(value) in note["text"] for note in resource["note"])
