import re

from docs.models.generate import BANNER, FOLDER, pages
from riskmodels.inputs import Span
from riskmodels.parameters import load


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_pages_are_current():
    stored = {path.name: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.md")}
    generated = {name: text for name, text in stored.items() if text.startswith(BANNER)}
    assert generated == pages(), "run: python -m docs.models.generate"


def test_the_example_score_works():
    declared = {}
    exec(example(FOLDER.parent / "adding-a-score.md", "python"), declared)
    result = declared["MODEL"].evaluate({"age_years": 70, "diabetes": False})
    assert (result.outputs, result.unknown) == ({"points": Span(1, 3), "risk": Span(0.01, 0.05)}, ("syncope",))


def test_the_example_parameter_file_loads(tmp_path):
    (tmp_path / "local.json").write_text(example(FOLDER / "parameter-files.md", "json"))
    assert load(tmp_path / "local.json").provenance == "recalibrated"
