import pytest

from riskmodels import MODELS
from riskmodels.inputs import Span
from tests.riskmodels.patients import score

TREE = MODELS["ohca-tree"]


@pytest.mark.parametrize(
    "shockable, age, others, group, unknown",
    [
        (True, 69, {"witnessed": True}, "good", ()),
        (True, 69, {"witnessed": False}, "moderately_good", ()),
        (True, 69, {"witnessed_by_ems": True}, "good", ()),
        (True, 70, {"witnessed_by_ems": True}, "good", ()),
        (True, 70, {"witnessed": True, "witnessed_by_ems": False}, "moderately_good", ()),
        (True, 70, {"witnessed": False}, "moderately_good", ()),
        (True, 70, {"witnessed": True}, ("good", "moderately_good"), ("witnessed_by_ems",)),
        (True, Span(69, 70), {"witnessed_by_ems": True}, "good", ()),
        (False, 50, {"witnessed": True}, "poor", ()),
        (False, 50, {"witnessed": False}, "absolutely_poor", ()),
        (False, 50, {}, ("poor", "absolutely_poor"), ("witnessed",)),
    ],
)
def test_the_tree(shockable, age, others, group, unknown):
    result = TREE.evaluate({"shockable_rhythm": shockable, "age_years": age} | others)
    assert (result.outputs, result.unknown) == ({"group": group}, unknown)
    assert "72 hours" in result.notes[0]


def test_the_rhythm_is_asked_for_first():
    assert TREE.evaluate({"age_years": 50}).unknown == ("shockable_rhythm", "witnessed")


def test_the_path_through_the_tree_can_be_shown():
    (route,) = TREE.routes({"shockable_rhythm": True, "age_years": 75, "witnessed": False})
    turns = [(question.text, answer) for question, answer in route.turns]
    assert turns == [
        ("shockable first rhythm", True),
        ("age under 70 years", False),
        ("arrest witnessed by EMS", False),
    ]
    assert TREE.outputs["group"].choices[route.leaf.group] == "group 2 of 4"


@pytest.mark.parametrize(
    "changes, points, risk",
    [
        ({}, 0, 0.056),
        ({"age_years": 60}, 1, 0.056),
        ({"age_years": 80, "ph": 7.19}, 2, 0.056),
        ({"age_years": 81}, 3, 0.554),
        ({"witnessed": False, "shockable_rhythm": False, "pupils_reactive": False, "changing_rhythm": True}, 4, 0.554),
        ({"age_years": 81, "epinephrine": True}, 5, 0.923),
    ],
)
def test_miracle2(changes, points, risk):
    favorable = dict.fromkeys(["witnessed", "shockable_rhythm", "pupils_reactive"], True)
    favorable |= {"age_years": 59, "ph": 7.2, "changing_rhythm": False, "epinephrine": False}
    assert score("miracle2", **favorable | changes) == {"points": points, "risk": risk}
