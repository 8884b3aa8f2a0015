PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
READY := .venv/.ready

.PHONY: test test-slow export

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --editable ".[dev]"
	touch $@

test: $(READY)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/pytest -q -n 2

test-slow: $(READY)
	.venv/bin/pytest -q -n 2 -m slow

export: $(READY)
	.venv/bin/ruff format --quiet .
	.venv/bin/nbdev-clean
	.venv/bin/nbdev-export
