# Each target builds the virtual environment that it needs on first use.
PYTHON ?= python3
BIN := .venv/bin
SOURCE := riskmodels mappers pathways cards validation service benchmarks

.PHONY: run test test-integration lint bench load fuzz mutate

run: .venv/.base
	$(BIN)/cardiac-cds demo

# The workers take every core, so numpy gets no threads. They and the commands that they start share compiled modules.
test: export OPENBLAS_NUM_THREADS = 1
test: export PYTHONDONTWRITEBYTECODE =
test: .venv/.test
	$(BIN)/pytest -q -n auto --dist worksteal --doctest-modules --ignore tests/integration --ignore service/store/migrations tests $(SOURCE)

test-integration: .venv/.dev
	$(BIN)/pytest -q -m integration tests/integration

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.test
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.growth

load: .venv/.test
	$(BIN)/python -m benchmarks.load

fuzz: .venv/.test
	$(BIN)/python -m benchmarks.fuzz

mutate: .venv/.test
	$(BIN)/python -m benchmarks.mutate

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e ".[$*]"
	touch $@
