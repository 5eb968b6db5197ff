import codecs
import gzip
import json
import os
import shutil
import stat
import tempfile
from math import inf
from pathlib import Path
from random import Random

import pytest

from tests.validation.cohort.exports import bundle, ndjson, sample, score
from validation.cohort import export, grouping, run, sources
from validation.cohort.sources import ExportError

CHARTS = [sample("af-low-risk"), sample("af-raised-risk"), sample("chest-pain-low-risk")]
RESOURCES = [resource for chart in CHARTS for resource in chart]
CLEAN = ndjson(RESOURCES)


def with_urns(resources):
    """As a transaction is written: no ids but the visit's and the patient's, and references by fullUrl."""
    entries = [{"fullUrl": f"urn:uuid:{number}", "resource": each} for number, each in enumerate(resources)]
    text = json.dumps({"resourceType": "Bundle", "type": "transaction", "entry": entries})
    for number, each in enumerate(resources):
        text = text.replace(f'"{each["resourceType"]}/{each["id"]}"', f'"urn:uuid:{number}"')
        if each["resourceType"] not in ("Patient", "Encounter"):
            text = text.replace(f'"id": "{each["id"]}", ', "")
    return text.encode()


FORMS = {
    "gzipped under any name": {"data.bin": gzip.compress(CLEAN)},
    "BOM, CRLF and blank lines": {"a.txt": codecs.BOM_UTF8 + CLEAN.replace(b"\n", b"\r\n\r\n")},
    "no last newline": {"a.ndjson": CLEAN.rstrip()},
    "shuffled": {"a.ndjson": ndjson(Random(1).sample(RESOURCES, len(RESOURCES)))},
    "exported twice": {"a.ndjson": CLEAN, "b.ndjson": CLEAN},
    "absolute references": {"a.ndjson": CLEAN.replace(b'"Patient/', b'"https://ehr.example/r4/Patient/')},
    "a Bundle a patient": {f"{n}.json": json.dumps(bundle(c), indent=1).encode() for n, c in enumerate(CHARTS)},
    "a Bundle a line": {"a.ndjson": ndjson(map(bundle, CHARTS))},
    "a transaction a patient": {f"{n}.json": with_urns(chart) for n, chart in enumerate(CHARTS)},
    "one transaction for all": {"all.json": with_urns(RESOURCES)},
    "a file a resource": {f"{n}.json": json.dumps(each, indent=1).encode() for n, each in enumerate(RESOURCES)},
}


@pytest.fixture(scope="module")
def clean_rows(tmp_path_factory):
    rows, _ = score(tmp_path_factory.mktemp("clean"), {"a.ndjson": CLEAN}, after=inf)
    assert sorted(row["discharge"] for row in rows) == ["false", "true", "true"]
    return rows


@pytest.mark.parametrize("worth_a_seek", [1, inf], ids=["left in place", "copied"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_an_export_gives_the_same_rows(tmp_path, monkeypatch, clean_rows, form, worth_a_seek):
    monkeypatch.setattr(grouping, "WORTH_A_SEEK", worth_a_seek)
    rows, summary = score(tmp_path, FORMS[form], after=inf)
    assert (rows, list(summary.warnings())) == (clean_rows, [])


@pytest.mark.parametrize("piece_bytes", [997, CLEAN.index(b"\n") + 1])
def test_cutting_a_file_loses_no_line_and_keeps_their_numbers(tmp_path, monkeypatch, clean_rows, piece_bytes):
    monkeypatch.setattr(sources, "PIECE_BYTES", piece_bytes)
    monkeypatch.setattr(sources, "BLOCK_BYTES", 400)
    monkeypatch.setattr(grouping, "WORTH_A_SEEK", 1)
    monkeypatch.setattr(export, "TASK_BYTES", 5000)
    monkeypatch.setattr(export, "PARTITION_BYTES", 3000)
    rows, summary = score(tmp_path, {"a.ndjson": CLEAN + b"\n{oops\n"}, after=inf)
    assert rows == clean_rows
    assert summary.contents.kinds.total() == len(RESOURCES)
    [fault] = summary.contents.faults.listed
    assert fault.startswith(f"{tmp_path}/export/a.ndjson, line {len(RESOURCES) + 2}: JSON is malformed")


def pulses(count, first=0):
    pulse = {"resourceType": "Observation", "subject": {"reference": "Patient/p"}, "code": {"text": "pulse"}}
    return [pulse | {"id": f"{number:05}"} for number in range(first, first + count)]


def write_files(folder, *contents):
    for number, content in enumerate([*contents, ndjson([{"resourceType": "Patient", "id": "p"}])]):
        (folder / f"{number}.ndjson").write_bytes(content)


def spilled(opened):
    spill = opened.spill
    return [patient.whole() for partition in range(spill.partitions) for patient in spill.read(partition)]


FIRST, SECOND = ndjson(pulses(1000)), ndjson(pulses(1000, first=1000))


@pytest.mark.parametrize(
    ("files", "copied"),
    [
        ([FIRST + SECOND], False),
        ([codecs.BOM_UTF8 + FIRST + SECOND.rstrip()], False),
        ([gzip.compress(FIRST + SECOND)], True),
        ([FIRST + b"\n" + SECOND], True),
        ([FIRST + ndjson([bundle(pulses(1000, first=1000))])], True),
        ([ndjson([bundle(pulses(1000))]) + SECOND], True),
        ([FIRST, b" " * (len(FIRST) - 1) + b"\n" + SECOND], True),
    ],
    ids=["plain", "BOM", "gzipped", "a gap", "a Bundle last", "a Bundle first", "the next byte of another file"],
)
def test_only_adjacent_lines_of_a_plain_file_are_left_out_of_the_spill(tmp_path, files, copied):
    write_files(tmp_path, *files)
    with export.open_export([tmp_path], cores=1) as opened:
        [patient] = spilled(opened)
        size = sum(path.stat().st_size for path in opened.spill.folder.glob("*/*"))
    assert (patient.by_kind["Observation"], size > len(FIRST)) == ([(FIRST + SECOND).rstrip()], copied)


def test_a_file_that_changes_between_the_passes_is_refused(tmp_path):
    write_files(tmp_path, FIRST)
    os.utime(tmp_path / "0.ndjson", (0, 0))
    with export.open_export([tmp_path], cores=1) as opened:
        write_files(tmp_path, SECOND)
        with pytest.raises(ExportError, match=r"0\.ndjson changed while it was being read"):
            spilled(opened)


def test_a_flood_of_bad_lines_is_counted_in_full(tmp_path):
    _, summary = score(tmp_path, {"a.ndjson": CLEAN + b"x\n" * 5000})
    assert (len(summary.contents.faults.listed), summary.contents.faults.bad_lines.total()) == (100, 5000)


@pytest.mark.parametrize("as_bundle", [False, True])
def test_medications_and_their_ingredients_are_joined(tmp_path, as_bundle):
    statement = {
        "resourceType": "MedicationStatement",
        "status": "active",
        "subject": {"reference": "Patient/af-low-risk"},
        "medicationReference": {"reference": "Medication/mix"},
    }
    medications = [
        {"resourceType": "Medication", "id": "mix", "ingredient": [{"itemReference": {"reference": "Medication/s"}}]},
        {"resourceType": "Medication", "id": "s", "code": {"text": "sotalol 80 mg"}},
    ]
    chart = [*CHARTS[0], statement]
    [row], _ = score(tmp_path, {"a": ndjson([bundle(chart)] if as_bundle else chart), "b": ndjson(medications)})
    assert row["sotalol"] == "true"
    assert "qt-drug" in row["blockers"]


def test_a_reports_text_is_joined_from_its_binary(tmp_path):
    chart = sample("epic-shaped")
    binaries = [each for each in chart if each["resourceType"] == "Binary"]
    rest = ndjson(each for each in chart if each not in binaries)
    [whole], _ = score(tmp_path / "whole", {"a.ndjson": rest, "b.ndjson": ndjson(binaries)}, after=inf)
    [without], _ = score(tmp_path / "without", {"a.ndjson": rest}, after=inf)
    assert ("imaging" in whole["blockers"], "imaging" in without["blockers"]) == (False, True)


def test_what_cannot_be_scored_is_counted(tmp_path):
    namesake = CHARTS[1][0] | {"birthDate": "1990-01-01"}
    files = {"a.ndjson": ndjson([*RESOURCES[1:], namesake]), "notes.txt": b"Exported on Monday"}
    [row], summary = score(tmp_path, files)
    *gaps, skipped = summary.warnings()
    assert row["patient_id"] == "chest-pain-low-risk"
    assert "notes.txt" in skipped
    assert [gap.split()[-2:] for gap in gaps] == [["sex:", "1"], ["resource:", "1"]]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.ndjson": CLEAN, "b.gz": gzip.compress(CLEAN * 20)[:-30]}, "b.gz is damaged or cut short"),
        ({"a.ndjson": CLEAN, "b.ndjson": CLEAN.decode().encode("utf-16")}, "b.ndjson is UTF-16"),
        ({"a.csv": b"a,b"}, "found no FHIR"),
        ({"a.ndjson": ndjson(CHARTS[0][1:])}, "found no Patient"),
    ],
)
def test_an_unusable_export_leaves_no_output_and_no_spill(tmp_path, monkeypatch, files, cause):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(ExportError, match=cause):
        score(tmp_path, files)
    assert [path.name for path in tmp_path.iterdir()] == ["export"]


def test_the_spill_is_private_and_removed(tmp_path, monkeypatch):
    seen = {}

    def score_partition(scoring, until, spill, partition, original=run.score_partition):
        seen[spill.folder] = stat.S_IMODE(spill.folder.stat().st_mode)
        return original(scoring, until, spill, partition)

    monkeypatch.setattr(run, "score_partition", score_partition)
    score(tmp_path, {"a.ndjson": CLEAN})
    assert [(folder.exists(), mode) for folder, mode in seen.items()] == [(False, 0o700)]


def test_an_ndjson_file_with_no_good_line_has_each_reported(tmp_path):
    _, summary = score(tmp_path, {"a.ndjson": CLEAN, "b.NDJSON": b"<html>\nBad gateway\n", "c.ndjson": b""})
    assert [fault.partition(":")[0][-16:] for fault in summary.contents.faults.listed] == [
        "b.NDJSON, line 1",
        "b.NDJSON, line 2",
    ]
    assert not summary.contents.faults.skipped_files


@pytest.mark.parametrize("form", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_is_named_as_one_and_never_read_in_part(tmp_path, form):
    (tmp_path / "a.ndjson").write_bytes(CLEAN)
    archive = Path(shutil.make_archive(tmp_path / "charts", form, tmp_path, "a.ndjson"))
    with pytest.raises(ExportError, match="it is an archive"):
        score(tmp_path, {archive.name: archive.read_bytes()})


def test_a_linked_folder_is_read_once_even_if_it_links_back(tmp_path):
    top, elsewhere = tmp_path / "export", tmp_path / "elsewhere"
    for folder, target in ((top, elsewhere), (elsewhere, top)):
        folder.mkdir()
        (folder / "link").symlink_to(target)
    (elsewhere / "a.ndjson").write_bytes(CLEAN)
    pieces, _ = sources.find_pieces([top])
    assert [piece.path for piece in pieces] == [top / "link" / "a.ndjson"]
    (top / "unmounted").symlink_to(tmp_path / "absent")
    with pytest.raises(ExportError, match=r"cannot read .*unmounted"):
        sources.find_pieces([top])


def test_an_allergic_reaction_in_the_visit_withholds_the_suggestion(tmp_path):
    chart = sample("af-low-risk")
    visit = next(each for each in chart if each["resourceType"] == "Encounter")
    allergy = {"resourceType": "AllergyIntolerance", "id": "a", "patient": visit["subject"]}
    allergy["onsetDateTime"] = visit["period"]["start"]
    for resources, expected in ((chart, 1), ([*chart, allergy], 0)):
        rows, _ = score(tmp_path / str(expected), {"a.ndjson": ndjson(resources)}, after=inf)
        assert sum(row["discharge"] == "true" for row in rows) == expected
