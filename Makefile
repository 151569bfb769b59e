# Each target makes the virtual environment that it needs.
PYTHON ?= python3
BIN := .venv/bin
# The tests start the judge hundreds of times, so its bytecode must be cached.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --dist worksteal

.PHONY: run serve test quick lint bench clean

run: .venv/has-judge
	$(BIN)/judge run entries/

serve: .venv/has-judge .demo
	@echo "Join with the code 'demo', or open the organiser's link."
	cd .demo && ../$(BIN)/judge serve

.demo: | .venv/has-judge
	$(BIN)/judge init $@ --seed 1993 >/dev/null
	cp -R entries/. $@/entries
	echo 'serve: {join_code: demo, live: secret, cooldown_seconds: 5}' >>$@/puzzles/contest.yaml

test: .venv/has-test
	$(PYTEST)

quick: .venv/has-test
	$(PYTEST) -m 'smoke or not slow'

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/has-bench
	$(BIN)/python -m benchmarks

clean:
	rm -rf .venv .venv-lowest .judge .demo

.venv/has-judge: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "judge needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/has-%: .venv/has-judge
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
