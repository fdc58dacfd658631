# Each target first creates .venv, if need be. book/contributing.md describes them.

PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
CHAPTERS := $(wildcard book/*.ipynb)

.PHONY: book test lab pdf test-site test-install refresh bench experiments setup clean

book: $(READY)
	$(BIN)/jupyter-book build . --all -W -n --keep-going

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest
	$(BIN)/pytest --nbval --nbval-current-env $(CHAPTERS)

# Jupyter disables the stored sliders of a notebook that it does not trust.
lab: $(READY)
	$(BIN)/jupyter trust $(CHAPTERS)
	$(BIN)/jupyter lab book/index.ipynb

pdf: book
	$(BIN)/python -m book.tools.pdf

test-site: book
	$(BIN)/pytest -m site tests/test_site.py

test-install: $(READY)
	$(BIN)/pytest -m install tests/test_install.py

refresh: $(READY)
	$(BIN)/python -m book.tools.refresh $(CHAPTERS)

bench: $(READY)
	$(BIN)/python -m tests.benchmarks

experiments: $(READY)
	$(BIN)/python -m book.experiments

setup: $(READY)

clean:
	rm -rf _build/html _build/.doctrees _build/jupyter_execute _build/*.pdf

# The import builds matplotlib's font cache, whose notice would fail a chapter.
$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c "import sys; sys.exit('Python 3.11 or newer is needed: try make PYTHON=python3.12' if sys.version_info < (3, 11) else 0)"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -c "import matplotlib.pyplot"
	touch $@
