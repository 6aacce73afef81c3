# signspot on NVIDIA's Triton image. Build from the repository's root:
#   docker build -f deploy/Dockerfile -t signspot:0.1.0 .
ARG TRITON=26.07
FROM nvcr.io/nvidia/tritonserver:${TRITON}-py3

COPY pyproject.toml README.md LICENSE /src/
COPY client /src/client
COPY pipeline /src/pipeline
COPY training /src/training
COPY export /src/export
COPY model_repository /src/model_repository
COPY deploy/constraints.txt /src/

# The base image names DALI's folder here, whose numpy 2 would come before ours. Triton's Python needs numpy 1.
ENV PYTHONPATH=""

# A virtual environment leaves the image's own packages alone; `signspot serve` points Triton's Python at it.
# TRT_VERSION is set by the base image, whose Triton loads no engine from another version.
# The package on PyPI fetches TensorRT's libraries from NVIDIA's own index.
# hadolint ignore=DL3008,DL3013
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/signspot \
    && /opt/signspot/bin/pip install --no-cache-dir --constraint /src/constraints.txt \
        "/src[serve,web,train]" "tensorrt-cu13==${TRT_VERSION:?}" pytest \
    && useradd --uid 10001 --create-home signspot \
    && install -d -o signspot /models
COPY deploy/start.sh /opt/signspot/bin/start

ENV PATH=/opt/signspot/bin:${PATH} ORT_DISABLE_TELEMETRY=1
USER 10001
EXPOSE 8000 8001 8002 8080
HEALTHCHECK --start-period=30m --interval=5s CMD ["curl", "-fs", "http://127.0.0.1:8000/v2/health/ready"]
CMD ["start"]
