# Each target sets up .venv first. It needs uv, or else a python3 that can make a venv.
UV_VERSION := 0.13.15
UV := $(or $(shell command -v uv),.uv/bin/uv)
BIN := .venv/bin

.PHONY: blender verifier lint demo docs test install chromium browser pin

# Without a browser, the demo says how to get one and runs the other suites.
demo: install
	-$(MAKE) --no-print-directory chromium
	$(BIN)/realitybench demo

test: install browser
	$(MAKE) --no-print-directory -j3 blender verifier lint
	$(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal

# The manual as a site, in build/docs. A broken link fails the build.
docs: install
	$(UV) pip install --quiet --python .venv --constraints requirements.txt --group docs
	$(BIN)/zensical build --clean --strict

blender: install
	$(BIN)/realitybench install-blender

# Compiles it once, where else every test worker would do so at the same time.
verifier: install
	$(BIN)/realitybench score shapes examples/shapes/images --data examples/shapes/tasks.jsonl \
		--rules published --workers 1 > /dev/null

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt | $(UV)
	test -x $(BIN)/python || $(UV) venv --python '>=3.11,<3.14' .venv
	$(UV) pip install --quiet --compile-bytecode --python .venv -r requirements.txt --editable .
	touch $@

# The web suite needs Chromium. As root on Debian, its package also brings the libraries,
# and its headless shell grades a page in half the time.
chromium: install
	command -v chromium-headless-shell >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -qq -y chromium-headless-shell; } \
		|| $(BIN)/python -c 'from realitybench.web.grading.shared_browser import require_browser as r; r()' 2>/dev/null \
		|| $(BIN)/playwright install --with-deps chromium \
		|| $(BIN)/playwright install chromium

# The tests also open a report in Firefox, and skip that without it.
browser: chromium
	-command -v firefox-esr >/dev/null || [ "$$(id -u)" != 0 ] \
		|| { apt-get update -qq && apt-get install -qq -y --no-install-recommends firefox-esr; }

# Run after changing a dependency in pyproject.toml.
pin: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-annotate --group dev \
		--extra inspect --extra ray \
		--custom-compile-command 'make pin' pyproject.toml --output-file requirements.txt

.uv/bin/uv:
	python3 -m venv .uv
	.uv/bin/pip install --quiet uv==$(UV_VERSION)
