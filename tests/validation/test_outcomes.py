import pytest

from validation.errors import DataError
from validation.outcomes import OutcomeSource, find_outcomes
from validation.tables import read_table

SCORES = "patient_id,encounter_id,risk\np1,'-a,0.1\np1,007,0.2\np2,c,0.3\np3,d,0.4\n"


@pytest.fixture
def join(tmp_path):
    def join(outcomes, scores=SCORES, **source):
        (tmp_path / "scores.csv").write_text(scores)
        (tmp_path / "outcomes.csv").write_text(outcomes)
        table = read_table(tmp_path / "scores.csv", ["risk"])
        return table, find_outcomes(table, OutcomeSource(file=tmp_path / "outcomes.csv", **source))

    return join


def test_outcomes_join_by_id_in_any_order_and_gaps_are_counted(join):
    table, found = join("encounter_id,died\nzz,1\nc,\n7,no\nEncounter/-a,yes\n")
    assert (found.column, found.rows, found.events.tolist()) == ("died", [0, 1], [True, False])
    assert (found.unmatched_lines, found.blank, found.unused) == ([5], 1, 1)
    assert "1 of 4 rows whose id is not among the outcomes (first: scores.csv, line 5)" in found.gaps(table)[0]


def test_outcomes_of_rows_that_were_set_aside_are_not_called_unused(join, tmp_path):
    table, _ = join("encounter_id,outcome\n7,1\nc,0\nd,1\n")
    assert find_outcomes(table.take([1, 2]), OutcomeSource(file=tmp_path / "outcomes.csv")).unused == 0


def test_any_column_can_be_the_id(join):
    _, found = join("CSN,died\n2,1\n1,0\n", "csn,risk\n1,0.1\n2,0.2\n", id_column="csn")
    assert found.events.tolist() == [False, True]


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        ("encounter_id,outcome\nc,1\nd,0\nc,0\n", "outcomes.csv has a duplicate encounter_id, 'c', on lines 2 and 4"),
        ("patient_id,outcome\np1,1\np2,0\n", "scores.csv has a duplicate patient_id"),
        ("encounter_id,outcome\nx,1\ny,0\n", "no encounter_id in scores.csv matches"),
        ("mrn,outcome\nx,1\n", "with --id"),
        ("encounter_id,outcome\nc,1\nd,1\n", "single class: all of the 2"),
        ("encounter_id,outcome\nc,0\nd,0\nzz,1\n", "single class: none of the 2"),
        ("encounter_id,died,stroke\nc,1,0\n", "with --outcome"),
        ("patient_id,encounter_id,outcome\np9,c,1\np3,d,0\n", "different patients"),
    ],
)
def test_a_join_that_cannot_be_trusted_says_why(join, outcomes, message):
    with pytest.raises(DataError, match=message):
        join(outcomes)
