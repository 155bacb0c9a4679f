PYTHON ?= python3
BIN := .venv/bin
RUNTIME := .venv/runtime.stamp
DEV := .venv/dev.stamp
GENERATED := libs/public/windfall/api docs/api docs/campaign.schema.json
# One process more than the cores, as each spends part of its time waiting.
IN_PARALLEL := --numprocesses 3 --dist loadgroup
BASELINE := protos/released.binpb

# Tests start dozens of processes, and each would compile all its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick test test-extra bench chaos lint api release lock up down

demo: $(RUNTIME)  ## the whole journey, on a throwaway embedded suite
	$(BIN)/windfall demo

quick: $(DEV)  ## for use between edits: the unit tests, and every RPC on SQLite
	$(BIN)/pytest $(IN_PARALLEL) tests/unit tests/contract/test_table.py tests/contract/test_calls.py \
		-m "not servers and not extra"

test: $(DEV)  ## the main tests, which run every service on real MySQL, Redis and Kafka too
	$(BIN)/pytest $(IN_PARALLEL) -m "not extra"

test-extra: $(DEV)  ## all the others: those that are slow, or need more tools
	FORMS=embedded,real,spread $(BIN)/pytest $(IN_PARALLEL) -m "extra and not alone"
	$(BIN)/pytest -m alone

bench: $(DEV)  ## measure, with nothing else running; ONLY picks parts, and AGAINST compares with a commit
	PYTHONPATH=deploy/local $(BIN)/python -m bench $(if $(AGAINST),--against '$(AGAINST)') $(ONLY)

chaos: $(DEV)  ## the long fault run; SEED picks another, and SIZE="OPERATIONS FAULTS" a shorter one
	PYTHONPATH=deploy/local $(BIN)/python -m chaos $(or $(SEED),1) $(SIZE)

lint: $(DEV)  ## style, types, layers, protos, compatibility, and that what is generated is current
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf breaking --against $(BASELINE)
	$(BIN)/python -m scripts.compatibility
	$(MAKE) --no-print-directory api
	git add --intent-to-add $(GENERATED) && git diff --exit-code -- $(GENERATED)

api: $(DEV)  ## regenerate the code, the reference and the OpenAPI document from protos/, and the campaign file's schema
	$(BIN)/python scripts/generate_api.py
	$(BIN)/python -m scripts.generate_reference
	$(BIN)/python -m scripts.generate_openapi
	$(BIN)/windfall schema > docs/campaign.schema.json

release: lint  ## record what later releases must keep working: a data set, the protos, and the public names
	PYTHONPATH=deploy/local $(BIN)/python -m tests.released
	$(BIN)/buf build --exclude-source-info -o $(BASELINE)
	cp $(BASELINE) tests/released/$$($(BIN)/uv version --short).binpb
	$(BIN)/python -m scripts.compatibility --renew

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
