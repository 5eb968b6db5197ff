import csv
import stat

import duckdb
import pytest

from validation.cohort.rows import build_row
from validation.cohort.table import TableError, write_table

DESCRIBED = {
    "pathway": "af-discharge",
    "band": "indeterminate",
    "scores": {"afford": {"risk": {"low": 0.07, "high": 0.12}, "stroke_or_death": 0.02}},
    "inputs": {
        "hemoglobin_g_dl": {"value": 14.6, "source": "Observation/1"},
        "bnp_pg_ml": {"value": {"low": 0, "high": 538}},
        "sotalol": {"value": False},
        "af_frequency": {"value": ["sometimes", "usually"]},
        "retired_input": {"value": -3},
    },
    "unknown": ["chest_radiograph", "prior_pci"],
}


def row(patient_id="p"):
    return build_row(
        DESCRIBED, patient_id=patient_id, encounter_id="e", at=60, discharge=False, versions={"afford": "1"}
    )


def written(rows, path):
    write_table(rows, path)
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_csv_holds_scores_ranges_and_inputs(tmp_path):
    [line] = written([row()], tmp_path / "scores.csv")
    assert {name: cell for name, cell in line.items() if cell} == {
        "patient_id": "p",
        "encounter_id": "e",
        "at": "1970-01-01T00:01:00Z",
        "pathway": "af-discharge",
        "band": "indeterminate",
        "discharge": "false",
        "unknown": "chest_radiograph|prior_pci",
        "best_case": "false",
        "afford.version": "1",
        "afford.risk.low": "0.07",
        "afford.risk.high": "0.12",
        "afford.stroke_or_death.low": "0.02",
        "afford.stroke_or_death.high": "0.02",
        "hemoglobin_g_dl": "14.6",
        "bnp_pg_ml.low": "0",
        "bnp_pg_ml.high": "538",
        "sotalol": "false",
        "af_frequency": "sometimes|usually",
        "retired_input": "-3",
    }
    assert line["chest_radiograph"] == line["bnp_pg_ml"] == ""
    assert stat.S_IMODE((tmp_path / "scores.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1"])
def test_text_cannot_become_a_formula(tmp_path, text):
    assert written([row(text)], tmp_path / "scores.csv")[0]["patient_id"] == "'" + text


def test_parquet_is_typed_and_ids_stay_text(tmp_path):
    write_table([row("007"), row("=1")], tmp_path / "scores.parquet")
    with duckdb.connect() as database:
        table = database.read_parquet(str(tmp_path / "scores.parquet"))
        found = table.select('patient_id, epoch("at"), discharge, "afford.risk.high", sotalol, bnp_pg_ml').fetchall()
    assert found == [(patient, 60, False, 0.12, False, None) for patient in ("007", "=1")]


@pytest.mark.parametrize("name", ["scores.csv", "Scores.PARQUET"])
def test_no_rows_still_give_a_table(tmp_path, name):
    assert write_table([], tmp_path / name) == 0
    assert b"encounter_id" in (tmp_path / name).read_bytes()


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    def rows():
        yield row()
        raise KeyboardInterrupt

    (tmp_path / "scores.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(rows(), tmp_path / "scores.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("name", "cause"), [("scores.xlsx", "must end in"), ("absent/scores.csv", "No such file")])
def test_a_bad_path_fails_before_any_work(tmp_path, name, cause):
    rows = iter([row()])
    with pytest.raises(TableError, match=cause):
        write_table(rows, tmp_path / name)
    assert next(rows)
