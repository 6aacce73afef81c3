# `make test` and `make lint` set up what they need. DATA holds the splits that docs/datasets.md describes.
PYTHON ?= python3
VENV ?= .venv
DATA ?= data
BIN = $(VENV)/bin
PEER = .venv-peer
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: test lint check-install system evaluate ablation benchmark perf gpu-check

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

PHOTOS ?= $(or $(wildcard $(DATA)/vistreets/val/images/*),docs/sample.jpg)
perf: $(VENV)/installed
	@$(BIN)/python benchmarks/perf_sweep.py $(PHOTOS) $(if $(SERVER),--server $(SERVER))

# Needs a GPU, and Docker with NVIDIA's container toolkit.
gpu-check:
	docker build -f deploy/Dockerfile -t signspot:0.1.0 .
	docker run --rm --init --gpus 1 --shm-size 4g -v "$(CURDIR):/checkout:ro" -w /checkout signspot:0.1.0 sh -c \
		'python3 -c "import torch; torch.cuda.init()" && pytest -s -p no:cacheprovider tests/serving/test_gpu.py'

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
	@export PATH="$$PATH:/usr/sbin"; which chromium chromedriver nginx curl jq >/dev/null || \
		{ $(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq chromium chromium-driver nginx-light curl jq; }
