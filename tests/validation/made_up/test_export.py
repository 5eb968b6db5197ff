import pytest
from fhir.resources.R4B import get_fhir_model_class

from validation.made_up.export import write_export
from validation.made_up.patients import draw_case


def contents(folder, seed):
    write_export(folder, patients=5, seed=seed)
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_the_seed_decides_the_cohort(tmp_path):
    assert contents(tmp_path, 1) == contents(tmp_path, 1) != contents(tmp_path, 2)


def test_resources_are_valid_fhir():
    for number in range(15):
        for resource in draw_case(1, number).resources:
            assert get_fhir_model_class(resource["resourceType"]).model_validate(resource).id == resource["id"]


def test_a_real_export_is_never_written_into(tmp_path):
    (tmp_path / "outcomes.csv").write_text("real")
    with pytest.raises(FileExistsError):
        write_export(tmp_path, patients=1, seed=1)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["real"]
