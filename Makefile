PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
READY := .venv/.ready

.PHONY: demo experiments test test-slow export

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: $(READY)
	.venv/bin/hgep demo --out demo

experiments: $(READY)
	.venv/bin/python -m benchmarks.experiments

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

.PHONY: docs check-docs outputs dist
KATEX := nbs/katex/katex.min.js

$(KATEX):
	@command -v npm >/dev/null || { echo "make docs needs npm: see nbs/guides/contributing.ipynb"; exit 1; }
	npm install --silent --no-save --ignore-scripts --prefix .venv/npm katex@0.19.6
	mkdir -p nbs/katex
	cd .venv/npm/node_modules/katex && cp -R LICENSE dist/fonts dist/katex.min.* "$(CURDIR)/nbs/katex"

# The site, in _docs/, from the notebooks' stored outputs.
docs: $(READY) $(KATEX)
	@command -v quarto >/dev/null || { echo "make docs needs Quarto: see nbs/guides/contributing.ipynb"; exit 1; }
	rm -rf _proc
	.venv/bin/nbdev-docs --n-workers 1

check-docs: docs
	.venv/bin/python -m pip install --quiet --editable ".[browser]"
	.venv/bin/python -m tools.check_site

# Run every notebook, store what it shows, and rewrite README.md.
outputs: export
	env -u MPLBACKEND .venv/bin/nbdev-test --save --n-workers 2
	.venv/bin/python -m tools.drop_stderr
	.venv/bin/nbdev-clean
	.venv/bin/python -m tools.readme

dist: $(READY)
	.venv/bin/python -m build
