PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test test-cluster lint benchmark

demo: $(READY)
	$(BIN)/python train.py -m experiment=tour

test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --ignore tests/cluster

test-cluster: $(READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/with-cluster pytest tests/cluster

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(READY)
	$(BIN)/python -m benchmarks

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	$(BIN)/python -m compileall -q src
	touch $@
