PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint measure libraries

# Arguments go in ARGS, as in: make run ARGS="--source demo"
run: libraries $(INSTALLED)
	$(BIN)/fewcam $(ARGS)

test: libraries $(INSTALLED)
	$(BIN)/pytest $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

measure: libraries $(INSTALLED)
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/live.py

libraries:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("fewcam needs Python 3.11 or newer. Name one: make run PYTHON=python3.12")'
	@$(PYTHON) -I app/cli/qt_needs.py

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable '.[dev]'
	touch $@
