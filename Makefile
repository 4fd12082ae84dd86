PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: lab test lint lessons site bench

lab: $(VENV)/.learner  ## Open the course in JupyterLab
	$(BIN)/clipbpe lab

test: $(VENV)/.developer  ## Run every test
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

lint: $(VENV)/.developer  ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lessons: $(VENV)/.developer  ## Run the lessons and store their outputs
	$(BIN)/python scripts/lessons.py

site: $(VENV)/.developer  ## Build the course as static HTML in site/
	$(BIN)/python scripts/build_site.py site

bench: $(VENV)/.developer  ## Time encode beside its peers: make bench CORPUS="a.txt b.tsv"
	$(BIN)/python benchmarks/speed.py $(CORPUS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.learner: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

$(VENV)/.developer: pyproject.toml tests/oracles.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	$(BIN)/python -m pip install --quiet --no-deps -r tests/oracles.txt
	touch $@
