PYTHON ?= python3
EXTRAS ?= dev,oidc,spacy,interop
BIN := .venv/bin
export PEERS_DIR ?= $(or $(TMPDIR),/tmp)/goldspan-peers

.PHONY: bench-peers demo install install-dev test lint fuzz-api

demo: install
	$(BIN)/goldspan demo

install: .venv/installed

install-dev: .venv/installed-dev

test: install-dev
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| $(BIN)/playwright install chromium \
		|| { echo "The tests need Chromium. On Debian: apt-get install chromium"; exit 1; }
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench-peers: $(PEERS_DIR)/bench/installed
	@$(PEERS_DIR)/bench/bin/python -m benchmarks.peers $(OPTIONS)

$(PEERS_DIR)/bench/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet playwright psutil requests
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]'
	touch $@ .venv/installed

fuzz-api: install-dev
	$(BIN)/pip install --quiet schemathesis
	$(BIN)/python -m benchmarks.api_fuzzing $(BIN)/st
