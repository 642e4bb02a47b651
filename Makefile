# Each target sets up what it needs in .venv. Choose another interpreter with `make PYTHON=python3.12`.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: example test lint test-python test-r benchmarks vignettes example-data r browser

example: $(VENV)/core.installed
	$(BIN)/pydes example --out example-results

# The Python tests come last, so that their count closes the log.
test: lint test-r test-python

lint: $(VENV)/test.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-r: r
	bash scripts/check_r.sh $(BIN)/python

# One process a core, so BLAS must not start threads of its own.
test-python: r browser
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

# `make benchmarks ONLY="startup speed"` runs some of them.
benchmarks: $(VENV)/benchmarks.installed r
	$(BIN)/python -m benchmarks $(ONLY)

vignettes: r
	$(BIN)/python -m scripts.pages

example-data:
	Rscript scripts/build_example.R

r: $(VENV)/test.installed
	bash scripts/install_r.sh $(BIN)/python

browser:
	bash scripts/install_browser.sh

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/core.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/%.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable ".[$*,dask]"
	touch $@
