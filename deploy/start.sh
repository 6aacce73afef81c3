#!/bin/sh
# The container's command. Engines suit one kind of GPU, one TensorRT, one signspot and one set of weights, so it builds
# them on first start and keeps them in /models under a name made of those. Its arguments go to `signspot export --tensorrt`.
set -eu

contents() {
    find -L "$1" -type f ! -name '*.pyc' -exec sha256sum {} + | sort
}

code=$(for name in signspot signspot_export signspot_training; do
    contents "$(python3 -c "import importlib.util as u; print(*u.find_spec('$name').submodule_search_locations)")"
done)
files=$(for argument in "$@"; do
    [ ! -e "${argument#--*=}" ] || contents "$(realpath -- "${argument#--*=}")"
done)
gpu=$(nvidia-smi --query-gpu=name --format=csv,noheader)
repository=${MODELS:-/models}/$(echo "$code $files $gpu $TRT_VERSION $*" | sha256sum | cut -c1-16)

if [ ! -d "$repository" ]; then
    partial=$(mktemp -d "$repository.XXXXXX")
    signspot export --tensorrt --out "$partial" "$@"
    mv -T "$partial" "$repository" || rm -r "$partial" # another replica on the same volume finished first
fi
exec signspot serve --host 0.0.0.0 --repository "$repository"
