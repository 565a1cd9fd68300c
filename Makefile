PYTHON ?= python3
BIN := .venv/bin
BIOME := .venv/node_modules/.bin/biome

.PHONY: run test lint format bench browser proxy requirements

run: .venv/.run
	$(BIN)/eigenlens serve

test: .venv/.dev browser proxy
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev $(BIOME)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) ci --error-on-warnings

format: .venv/.dev $(BIOME)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIOME) check --write

# The two variables, where set, hold OpenBLAS to older instructions.
bench: .venv/.bench browser
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ONLY)

# Any Chromium will do. Without one: Debian's where that can be installed, else Playwright's own.
browser: .venv/.dev
	@command -v "$${EIGENLENS_BROWSER:-chromium}" || command -v chromium-browser || command -v google-chrome \
	|| { [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && apt-get update -qq && apt-get install -qq -y chromium; } \
	|| $(BIN)/playwright install chromium

# One test runs the server behind a real nginx. It is skipped where there is none and none can be installed.
proxy:
	@command -v nginx || ! { [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ]; } \
	|| { apt-get update -qq && apt-get install -qq -y nginx-light; }

# Needs uv.
requirements:
	{ echo "-e ."; uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate -q; } > requirements.txt

.venv/.run: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt
	touch $@

.venv/.dev: .venv/.run
	$(BIN)/pip install -q -r requirements.txt -e ".[dev]"
	touch $@

# Biome lints and formats the JavaScript. It comes through npm, which is installed first where that can be done.
$(BIOME): | .venv/.run
	@command -v npm || { apt-get update -qq && apt-get install -qq -y npm; }
	npm install --prefix .venv --no-save --no-audit --no-fund @biomejs/biome@2.6.12

.venv/.bench: .venv/.dev
	$(BIN)/pip install -q -r requirements.txt -e ".[bench]"
	touch $@
