PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo differential test coverage lint tools benchmark reference try-databases thorough

demo: .venv/installed
	$(BIN)/gitops-gen render prod

test: lint tools
	$(BIN)/gitops-gen render --check
	$(BIN)/pytest -n auto $(PYTEST_OPTIONS)

coverage: PYTEST_OPTIONS += --cov=generator --cov-report=term --cov-report=xml:reports/coverage.xml --junitxml=reports/tests.xml
coverage: test

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

tools: .venv/installed
	$(BIN)/gitops-gen tools install --all
	$(BIN)/python -m tests.support.runner
	-$(BIN)/python -m tests.support.promtool

thorough: tools
	GITOPS_GEN_THOROUGH=1 $(BIN)/pytest -n auto tests/test_sites.py

benchmark: tools
	$(BIN)/python -m benchmarks.speed $(if $(PEER),--peer '$(PEER)')

try-databases: .venv/installed
	$(BIN)/pytest scripts/try_databases.py

reference: .venv/installed
	$(BIN)/python scripts/reference.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q generator
	touch $@

differential: tools
	$(BIN)/python -m scripts.differential $(DIFFERENTIAL_OPTIONS)
