# Any Python from 3.11 to 3.15.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python \
	--constraint requirements.lock

.PHONY: demo test pytorch lint bench lock

demo: .venv/installed
	$(BIN)/python -m examples.demo_class out/class
	$(BIN)/autograder grade out/class -o out/demo
	$(BIN)/autograder similar out/demo

test: lint
	$(BIN)/autograder verify
	$(BIN)/pytest -q

# Optional, since it is large. With it, `make test` also compares the reference with PyTorch, and
# grades a PyTorch lab. pip installs it, so that a pip set up for the CPU build takes that one.
pytorch: .venv/installed
	$(BIN)/pip install --quiet --no-compile --constraint requirements.lock torch==2.13.0

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: .venv/installed
	$(BIN)/python -m benchmarks.compare
	$(BIN)/python -m benchmarks.compare --rows nbgrader cold
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.regrade
	$(BIN)/python -m benchmarks.pages
	$(BIN)/python -m benchmarks.selfcheck
	$(BIN)/python -m benchmarks.steadiness

lock:
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.lock

.venv/installed: pyproject.toml requirements.lock
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock uv
	$(INSTALL) --editable '.[cluster,dev]'
	touch $@
