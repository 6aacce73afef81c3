# `make test` and `make lint` set up what they need. DATA holds the splits that docs/datasets.md describes.
PYTHON ?= python3
VENV ?= .venv
DATA ?= data
BIN = $(VENV)/bin
GPU_VENV ?= .venv-gpu
PEER = .venv-peer
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: test test-reading test-training quick lint check-install system evaluate documents ablation benchmark perf gpu-bench gpu-check

test: test-reading test-training

TRAINING_TESTS = tests/training tests/export
test-reading: $(VENV)/installed system
	$(BIN)/pytest $(addprefix --ignore=,$(TRAINING_TESTS))

test-training: $(VENV)/installed
	$(BIN)/pytest $(TRAINING_TESTS)

# The tests that need no apt package, browser or server.
quick: $(VENV)/installed
	$(BIN)/pytest --quick

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

check-install: $(VENV)/installed
	PYTHON=$(BIN)/python tests/check_install.sh

evaluate: $(VENV)/installed
	$(BIN)/signspot evaluate $(addprefix $(DATA)/,vistreets/test vistreets/val totaltext/test icdar2015/test \
		words/vintext/val words/iiit5k/test words/svt/test words/cute80/test)

documents: $(VENV)/installed $(PEER)/installed
	$(BIN)/python benchmarks/documents.py $(addprefix $(DATA)/,pages/val scans/val sroie/val funsd/test menus/val) \
		--peer $(PEER)/bin/python

ablation: $(VENV)/installed
	$(BIN)/signspot evaluate --ablation $(DATA)/vistreets/val $(DATA)/totaltext/test

benchmark: $(VENV)/installed $(PEER)/installed
	$(BIN)/python benchmarks/speed.py $(DATA)/vistreets/train/images $(DATA)/words/iiit5k/train --peer $(PEER)/bin/python
	$(BIN)/python benchmarks/tradeoff.py $(DATA)/vistreets/val --peer $(PEER)/bin/python --plot docs/tradeoff.svg

PHOTOS ?= $(or $(wildcard $(DATA)/vistreets/val/images/*),docs/sample.jpg)
perf: $(VENV)/installed
	@$(BIN)/python benchmarks/perf_sweep.py $(PHOTOS) $(if $(SERVER),--server $(SERVER))

# Needs a GPU and no Docker. FLAGS=--rehearse runs the same on the CPU.
gpu-bench: $(GPU_VENV)/installed
	$(GPU_VENV)/bin/python benchmarks/gpu_bench.py $(PHOTOS) $(FLAGS)

# Needs a GPU, and Docker with NVIDIA's container toolkit.
gpu-check:
	docker build -f deploy/Dockerfile -t signspot:0.1.0 .
	docker run --rm --init --gpus 1 --shm-size 4g -v "$(CURDIR):/checkout:ro" -w /checkout signspot:0.1.0 sh -c \
		'python3 -c "import torch; torch.cuda.init()" && pytest -s -p no:cacheprovider tests/serving/test_gpu.py'

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[serve,web,train,dev]'
	touch $@

# onnxruntime-gpu holds the same package as onnxruntime, so it gets an environment of its own.
# NVIDIA's image sets TRT_VERSION, and a PYTHONPATH that holds numpy 2.
gpu-bench $(GPU_VENV)/installed: export PYTHONPATH =
$(GPU_VENV)/installed: pyproject.toml deploy/constraints.txt
	$(PYTHON) -m venv $(GPU_VENV)
	$(GPU_VENV)/bin/pip install --quiet --constraint deploy/constraints.txt --editable '.[serve,train]' matplotlib \
		$(if $(TRT_VERSION),tensorrt-cu13==$(TRT_VERSION))
	$(GPU_VENV)/bin/pip uninstall --quiet --yes onnxruntime onnxruntime-gpu
	$(GPU_VENV)/bin/pip install --quiet --constraint deploy/constraints.txt 'onnxruntime-gpu>=1.32'
	touch $@

$(PEER)/installed:
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet rapidocr==3.10.0 openvino pypdfium2
	touch $@

# The tests drive a real browser, proxy, PDF reader and map reader.
system:
	@export PATH="$$PATH:/usr/sbin"; which chromium chromedriver nginx curl jq pdftotext ogrinfo >/dev/null || \
		{ $(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq chromium chromium-driver nginx-light curl jq poppler-utils && \
		$(SUDO) apt-get install -y -qq --no-install-recommends gdal-bin; }
