# Each target sets up all that it needs. ARGS goes to the app, or to pytest.

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
LOWEST := .venv-lowest
NODE_MODULES := node_modules/.package-lock.json
# In the order of their paths, the slow files of tests/browser start early.
PYTEST := -m pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# Each process that a test starts would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

# The tests that matter most. They need no browser and no program but Python.
QUICK := tests/rules tests/learning/test_gradients.py tests/evaluation/test_split.py
QUICK += tests/data/test_predictions.py tests/data/test_schema.py tests/pictures/test_pictures.py
QUICK += tests/exports/test_any_book.py tests/web/test_guard.py

.PHONY: run test quick test-lowest test-firefox test-postgres test-libreoffice lint format
.PHONY: lint-types lint-rest wheel clean libraries app-tools test-tools

run: .venv/app | app-tools
	$(BIN)/python app.py $(ARGS)

test: lint | test-tools
	$(BIN)/python $(PYTEST) $(ARGS)

quick: lint
	$(BIN)/python $(PYTEST) $(QUICK) $(ARGS)

# The quick tests, with each dependency at the lowest version that is declared.
test-lowest: $(LOWEST)/ready
	$(LOWEST)/bin/python $(PYTEST) $(QUICK) $(ARGS)

test-firefox: .venv/dev libraries
	$(call install,$(if $(shell command -v firefox),,firefox-esr))
	$(BIN)/python -m pytest -m firefox tests/browser $(ARGS)

# The tests start a throwaway server, on a socket of its own.
test-postgres: .venv/dev
	$(call install,$(if $(wildcard /usr/lib/postgresql/*/bin/initdb)$(shell command -v initdb),,postgresql))
	$(BIN)/python -m pytest -m postgres tests/exports $(ARGS)

test-libreoffice: .venv/dev
	$(call install,$(if $(shell command -v soffice),,libreoffice-calc-nogui))
	$(BIN)/python -m pytest -m libreoffice tests/exports $(ARGS)

# mypy takes as long as all the others, so it runs beside them.
lint: .venv/dev libraries
	$(MAKE) --no-print-directory --jobs 2 lint-types lint-rest

lint-types:
	$(BIN)/mypy

lint-rest:
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/hadolint Dockerfile
	npm run --silent lint

format: .venv/dev $(NODE_MODULES)
	$(BIN)/ruff format
	npm run --silent format

wheel: .venv/dev
	$(BIN)/python -m build

clean:
	rm -rf .venv $(LOWEST) node_modules static/vendor dist

.venv/app: requirements.txt pyproject.toml | app-tools
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/dev: .venv/app
	$(PIP) "pip>=25.1"
	$(PIP) --group dev --editable ".[plot]"
	$(PIP) --group pyfuzzylite --no-deps
	touch $@

$(LOWEST)/ready: requirements.txt pyproject.toml | app-tools
	$(PYTHON) -m venv --clear $(LOWEST)
	sed 's/>=/==/' requirements.txt > $(LOWEST)/lowest.txt
	grep -o 'matplotlib>=[0-9.]*' pyproject.toml | sed 's/>=/==/' >> $(LOWEST)/lowest.txt
	$(LOWEST)/bin/python -m pip install --quiet "pip>=25.1"
	$(LOWEST)/bin/python -m pip install --quiet -r $(LOWEST)/lowest.txt --group test --editable .
	touch $@

libraries: .venv/app $(NODE_MODULES)
	$(BIN)/python -c "from fuzzyweb.assets import build_libraries; build_libraries()"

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

# Debian's headless shell is much quicker. Elsewhere, any chromium will do.
CHROMIUM = $(call lacking,$(if $(shell command -v apt-get),chromium-headless-shell,chromium))
GCC = $(if $(strip $(call lacking,gcc)),gcc libc6-dev)
OCTAVE = $(shell octave-cli --eval "pkg load fuzzy-logic-toolkit" >/dev/null 2>&1 || echo octave-fuzzy-logic-toolkit)

test-tools: app-tools
	$(call install,$(call lacking,fuzzylite git) $(CHROMIUM) $(GCC) $(OCTAVE))
