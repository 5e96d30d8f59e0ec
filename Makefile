# `make run` and `make test` set up all they need. ARGS goes to the app, or to pytest.

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
NODE_MODULES := node_modules/.package-lock.json

.PHONY: run test lint format wheel clean app-tools test-tools

run: .venv/app | app-tools
	$(BIN)/python app.py $(ARGS)

test: lint | test-tools
	$(BIN)/python -c "from fuzzyweb.assets import build_libraries; build_libraries()"
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/dev $(NODE_MODULES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/hadolint Dockerfile
	npm run --silent lint

format: .venv/dev $(NODE_MODULES)
	$(BIN)/ruff format
	npx prettier --write --log-level warn static scripts templates/index.html eslint.config.js

wheel: .venv/dev
	$(BIN)/python -m build

clean:
	rm -rf .venv node_modules static/vendor dist

.venv/app: requirements.txt pyproject.toml | app-tools
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/dev: .venv/app
	$(PIP) "pip>=25.1"
	$(PIP) --group dev
	touch $@

$(NODE_MODULES): package-lock.json | app-tools
	npm ci --include=dev --no-audit --no-fund

# $(call lacking,COMMAND...): those not on the PATH. Debian's packages have the same names.
lacking = $(foreach tool,$(1),$(if $(shell command -v $(tool)),,$(tool)))
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

define apt-install
@command -v apt-get >/dev/null || { echo "Install these, then run make again: $(1)" >&2; exit 1; }
$(SUDO) apt-get update -qq
$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(1)
endef
install = $(if $(strip $(1)),$(call apt-install,$(strip $(1))),@:)

app-tools:
	$(call install,$(call lacking,npm) $(shell $(PYTHON) -c "import ensurepip" 2>/dev/null || echo python3-venv))

test-tools: app-tools
	$(call install,$(call lacking,chromium fuzzylite git) $(if $(strip $(call lacking,gcc)),gcc libc6-dev))
