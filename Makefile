PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench docs

# Each extra is installed once, and again when the project's metadata changes.
.venv/%.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter core,$*),,[$*])"
	$(BIN)/python -m compileall -q ovoparse
	touch $@

demo: .venv/core.installed
	$(BIN)/ovoparse check examples/broken.ovo; test $$? -eq 1
	$(BIN)/ovoparse predict examples/flowers.ovo examples/flowers.csv

test: .venv/test.installed
	$(BIN)/python -m pytest -q

lint: .venv/test.installed .venv/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench.installed
	$(BIN)/python -m pytest -q benchmarks --benchmark-quiet

docs: .venv/core.installed
	$(BIN)/python -m ovoparse.diagnostics.catalogue > docs/codes.md
