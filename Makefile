PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run test lint bench wheel

run: $(VENV)/installed
	@$(BIN)/sentrank rank examples/documents.jsonl --structures examples/trees -m blend,marcu --pretty

test: $(VENV)/installed-test
	$(BIN)/pytest -q -n 2 -m "not slow"

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Pass options in ARGS, such as ARGS="--corpus my.parquet -k luhn".
bench: $(VENV)/installed-bench
	$(BIN)/pytest benchmarks -q --benchmark-columns=median,iqr,rounds $(ARGS)

wheel: $(VENV)/installed-wheel
	$(BIN)/python scripts/build_wheel.py

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sentrank needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install -q -e .
	@touch $@

$(VENV)/installed-%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install -q -e ".[$*]"
	@touch $@
