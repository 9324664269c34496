PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: install demo run test test-slow test-postgres lint bench

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python scripts/install_torch.py
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	-$(BIN)/harmtrace prepare_encoder
	touch $@

demo: install
	$(BIN)/harmtrace demo --port $(PORT)

run: install
	$(BIN)/harmtrace serve --port $(PORT)

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup -m 'not slow'

test-slow: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup -m slow

test-postgres: install
	scripts/with-services sh -c 'HARMTRACE_TEST_DATABASE_URL=$$HARMTRACE_TEST_POSTGRES \
	  OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadgroup -m database'

bench: install
	scripts/with-services $(BIN)/python -m benchmarks.speed $(ONLY)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
