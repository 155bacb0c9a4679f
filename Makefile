PYTHON ?= python3
BIN := .venv/bin
RUNTIME := .venv/runtime.stamp
DEV := .venv/dev.stamp

# Tests start dozens of processes, and each would compile all its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-extra bench chaos lint api lock up down

demo: $(RUNTIME)  ## the whole journey, on a throwaway embedded suite
	$(BIN)/windfall demo

test: $(DEV)  ## every test, on real MySQL, Redis and Kafka
	$(BIN)/pytest

test-extra: $(DEV)  ## tests that need more tools or servers of their own
	$(BIN)/pytest tests/extra
	FORMS=spread $(BIN)/pytest tests/scenario -k spread

bench: $(DEV)  ## measure, on the real stack; run nothing else meanwhile
	PYTHONPATH=deploy/local $(BIN)/python -m tests.bench $(ONLY)

chaos: $(DEV)  ## the long fault run; SEED picks another
	PYTHONPATH=deploy/local $(BIN)/python -m tests.chaos $(SEED)

lint: $(DEV)  ## style, types, layers, protos, and that generated code is current
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/python scripts/generate_api.py
	git add --intent-to-add libs/windfall/api && git diff --exit-code -- libs/windfall/api

api: $(DEV)  ## regenerate libs/windfall/api from protos/, and the campaign file's schema
	$(BIN)/python scripts/generate_api.py
	$(BIN)/windfall schema > docs/campaign.schema.json

up down: $(DEV)  ## start or stop the real stack on loopback
	PYTHONPATH=deploy/local $(BIN)/python -m localstack $@

lock: $(BIN)/uv  ## pin dependencies again after editing pyproject.toml
	$(BIN)/uv pip compile -q --universal --no-header --no-annotate pyproject.toml -o requirements.lock
	$(BIN)/uv pip compile -q --universal --no-header --no-annotate pyproject.toml --group dev \
		-c requirements.lock -o requirements-dev.lock

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check 'uv==0.13.15'

$(RUNTIME): requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install -q --compile-bytecode --python $(BIN)/python -r requirements.lock -e .
	@touch $@

$(DEV): requirements-dev.lock $(RUNTIME)
	$(BIN)/uv pip install -q --compile-bytecode --python $(BIN)/python -r requirements-dev.lock
	@touch $@
