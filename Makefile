PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder
# Narrows `test` and `test-slow` by pytest's markers: make test MARKED='not database'
AND_MARKED = $(if $(MARKED), and ($(MARKED)))

# The tests start hundreds of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo run test test-slow test-postgres lint bench train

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
	$(PYTEST) -m 'not slow$(AND_MARKED)'

test-slow: install
	$(PYTEST) -m 'slow$(AND_MARKED)'

test-postgres: install
	scripts/with-services sh -c 'HARMTRACE_TEST_DATABASE_URL=$$HARMTRACE_TEST_POSTGRES \
	  $(PYTEST) -q -m database'

bench: install
	scripts/with-services $(BIN)/python -m benchmarks.speed $(ONLY)

train: install
	$(BIN)/python -m training.train

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/djlint templates --check
	$(BIN)/djlint templates --lint
