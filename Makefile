PYTHON ?= python3
BIN := .venv/bin
UV_VERSION := 0.14.0
FREEZING := binutils libwayland-client0 libwayland-cursor0

.PHONY: run test lint setup lock bundle deb clean

# Without a display, analyse the example in the terminal instead.
run: setup
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || [ "$$(uname)" = Darwin ]; \
	then $(BIN)/selshift-gui --example; else $(BIN)/selshift example; fi

test: setup
	$(BIN)/pytest -n 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The program without Python, in build/, and its self-test.
bundle: setup
	sh tools/debian-install.sh $(FREEZING)
	$(BIN)/python packaging/build.py freeze test

deb: setup
	sh tools/debian-install.sh $(FREEZING) dpkg-dev xz-utils
	$(BIN)/python packaging/build.py freeze pack

setup: .venv/installed

.venv/installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	$(BIN)/python -m compileall -q engine selshift_gui resources
	sh tools/qt-libraries.sh
	touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 14) else \
	"SelShift needs Python 3.11 to 3.13. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh tools/debian-install.sh python3-venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv==$(UV_VERSION)

lock: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --group dev --universal --python-version 3.11 \
	--no-annotate --custom-compile-command 'make lock' -o requirements.lock

clean:
	rm -rf .venv build dist
