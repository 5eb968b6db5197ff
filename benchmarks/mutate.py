"""`make mutate`: switches off each gate and status check in a copy of the tree, and expects a test to fail."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pytest
from tqdm import tqdm

from benchmarks.mutants import Mutant, find_mutants
from benchmarks.racing import ROOT
from benchmarks.tables import print_table

COPIED = ("riskmodels", "mappers", "pathways", "cards", "validation", "service", "tests", "docs", "fixtures")
TESTS = ("tests/pathways", "tests/mappers", "tests/cards")
GATE_TESTS = tuple(
    f"tests/pathways/test_{name}.py" for name in ("margins", "quiet_dangers", "gates", "routine", "going_home")
)
CATCHERS = ROOT / ".pytest_cache" / "mutants"  # for each mutant, the test that caught it last


def _pytest(tree: Path, *tests: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "pytest", "--exitfirst", "--quiet", "--tb=line", "--assert=plain", *tests]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True, timeout=600)


def _failing_test(tree: Path, *tests: str) -> str | None:
    run = _pytest(tree, *tests)
    if run.returncode == pytest.ExitCode.OK:
        return None
    if run.returncode != pytest.ExitCode.TESTS_FAILED:
        raise click.ClickException(f"the tests did not run:\n{run.stdout[-2000:]}{run.stderr[-2000:]}")
    [test] = json.loads((tree / ".pytest_cache/v/cache/lastfailed").read_bytes())
    return str(test)


def _catcher_file(mutant: Mutant) -> Path:
    """Named for the text of the line, which outlasts its number."""
    line = mutant.source.splitlines()[mutant.line - 1]
    return CATCHERS / sha256(f"{mutant.path} {mutant.change} {line!r}".encode()).hexdigest()


def _is_caught(original: Path, mutant: Mutant) -> bool:
    """The test that caught it last goes first, and then the likeliest files."""
    likeliest = (
        GATE_TESTS if mutant.kind == "gate" else (f"tests/{mutant.path.parts[0]}/test_statuses.py", GATE_TESTS[0])
    )
    catcher = _catcher_file(mutant)
    with TemporaryDirectory() as folder:
        tree = Path(shutil.copytree(original, Path(folder, "tree")))
        (tree / mutant.path).write_bytes(mutant.source)
        if catcher.exists() and _pytest(tree, catcher.read_text("utf-8")).returncode == pytest.ExitCode.TESTS_FAILED:
            return True
        if test := _failing_test(tree, *likeliest) or _failing_test(tree, *TESTS):
            catcher.write_text(test, "utf-8")
        return test is not None


def _name(mutant: Mutant) -> str:
    return f"{mutant.kind}, {mutant.path}:{mutant.line}: {mutant.change}"


@click.command()
@click.argument("words", nargs=-1)
@click.option("--list", "only_list", is_flag=True, help="Name the mutants, and run nothing.")
@click.option("--workers", type=click.IntRange(min=1), default=os.cpu_count(), help="[default: one a core]")
def main(words: tuple[str, ...], only_list: bool, workers: int) -> None:
    """Try the mutants that have any of WORDS in their names, or all."""
    with TemporaryDirectory() as folder, ThreadPoolExecutor(workers) as pool:
        original = Path(folder)
        for name in COPIED:
            shutil.copytree(ROOT / name, original / name, ignore=shutil.ignore_patterns("__pycache__", "node_modules"))
        shutil.copy(ROOT / "pyproject.toml", original)
        mutants = [each for each in find_mutants(original) if any(word in _name(each) for word in words or [""])]
        if not mutants:
            raise click.ClickException("no mutant has such a name")
        if only_list:
            click.echo("\n".join(map(_name, mutants)))
            return
        if test := _failing_test(original, *TESTS):
            raise click.ClickException(f"with nothing switched off, this fails already: {test}")
        CATCHERS.mkdir(parents=True, exist_ok=True)
        caught = Counter[str]()
        verdicts = tqdm(pool.map(partial(_is_caught, original), mutants), total=len(mutants), disable=None)
        for mutant, is_caught in zip(mutants, verdicts, strict=True):
            caught[mutant.kind] += is_caught
            if not is_caught:
                tqdm.write(f"SURVIVED {_name(mutant)}")
    tried = Counter(mutant.kind for mutant in mutants)
    print_table(("Switched off", "Mutants", "Caught by a test"), [(kind, tried[kind], caught[kind]) for kind in tried])
    raise SystemExit(caught != tried)


if __name__ == "__main__":
    main()
