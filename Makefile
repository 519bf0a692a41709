PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4

.PHONY: demo test test-faults test-manual test-cluster lint benchmark

demo: .venv/.demo
	$(BIN)/python train.py -m experiment=tour

test: $(READY)
	$(PYTEST) --dist loadfile

test-faults: $(READY)
	$(PYTEST) tests/faults

test-manual: $(READY)
	$(PYTEST) tests/manual

test-cluster: $(READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/with-cluster pytest tests/cluster

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(READY)
	$(BIN)/pip install --quiet -c constraints.txt -e ".[benchmark]"
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.product

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.demo: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing labrun and PyTorch into .venv. The first time, this takes some minutes."
	$(BIN)/pip install -c constraints.txt -e ".[torch]"
	touch $@

$(READY): pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	$(BIN)/python -m compileall -q src
	touch $@ .venv/.demo
