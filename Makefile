# `make run` and `make test` do their own set-up, into .venv. They need only Python 3.11 or newer.
PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run test test-lowest lint setup

run: setup
	.venv/bin/er run .

test: .venv/installed
	.venv/bin/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# The tests, with each of our own dependencies at its lower bound.
test-lowest: .venv/installed
	$(PYTHON) -m venv --clear .venv/lowest
	-.venv/lowest/bin/python -m pip install --quiet --disable-pip-version-check --no-deps torch==2.13.0
	.venv/bin/uv pip install --quiet --python .venv/lowest/bin/python --resolution lowest-direct --editable ".[cluster,deep]"
	.venv/bin/uv pip install --quiet --python .venv/lowest/bin/python --compile-bytecode --editable ".[dev]"
	.venv/lowest/bin/pytest -q

lint: .venv/installed
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

# All that a bare `dvc repro` needs in this folder. DVC refuses a dvc.lock that git ignores, and experiments need their
# metrics in git. So both files are committed empty, and git is told to overlook what a run writes in them.
setup: .venv/installed | data/sample
	@git update-index --skip-worktree dvc.lock results/metrics.json 2>/dev/null || true
	.venv/bin/er refresh .

data/sample: | .venv/installed
	.venv/bin/er sample $@

.venv/bin/python:
	$(PYTHON) -m venv .venv

# torch goes first and through pip, which takes a CPU build where it is set up to find one. Where there is no wheel of
# the tested release, the last step picks another.
.venv/installed: pyproject.toml | .venv/bin/python
	-.venv/bin/python -m pip install --quiet --disable-pip-version-check torch==2.13.0
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv
	.venv/bin/uv pip install --quiet --python .venv/bin/python --compile-bytecode --editable ".[dev]"
	touch $@
