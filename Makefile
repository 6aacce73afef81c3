# `make test` and `make lint` set up what they need. DATA holds the splits that docs/datasets.md describes.
PYTHON ?= python3
VENV ?= .venv
DATA ?= data
BIN = $(VENV)/bin
PEER = .venv-peer
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: test lint check-install system evaluate ablation benchmark

test: $(VENV)/installed system
	$(BIN)/pytest

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-install: $(VENV)/installed
	PYTHON=$(BIN)/python tests/check_install.sh

evaluate: $(VENV)/installed
	$(BIN)/signspot evaluate $(addprefix $(DATA)/,vistreets/val totaltext/test icdar2015/test \
		words/vintext/val words/iiit5k/test words/svt/test words/cute80/test)

ablation: $(VENV)/installed
	$(BIN)/signspot evaluate --ablation $(DATA)/vistreets/val $(DATA)/totaltext/test

benchmark: $(VENV)/installed $(PEER)/installed
	$(BIN)/python benchmarks/speed.py $(DATA)/vistreets/train/images $(DATA)/words/iiit5k/train --peer $(PEER)/bin/python
	$(BIN)/python benchmarks/tradeoff.py $(DATA)/vistreets/val --peer $(PEER)/bin/python --plot docs/tradeoff.svg

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[serve,train,dev]'
	touch $@

$(PEER)/installed:
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet rapidocr==3.10.0 openvino pypdfium2
	touch $@

# The tests drive a real browser and a real proxy.
system:
	@export PATH="$$PATH:/usr/sbin"; which chromium chromedriver nginx >/dev/null || \
		{ $(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq chromium chromium-driver nginx-light; }
