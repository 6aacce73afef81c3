#!/bin/sh
# The container's command. Engines suit one kind of GPU, one TensorRT and one signspot, so it builds them on first
# start and keeps them in /models under a name made of those. Its arguments go to `signspot export --tensorrt`.
set -eu

package=$(python3 -c 'import signspot; print(signspot.__path__[0])')
code=$(cd "$package" && find . -type f ! -name '*.pyc' -exec sha256sum {} + | sort)
gpu=$(nvidia-smi --query-gpu=name --format=csv,noheader)
repository=${MODELS:-/models}/$(echo "$code $gpu $TRT_VERSION $*" | sha256sum | cut -c1-16)

if [ ! -d "$repository" ]; then
    partial=$(mktemp -d "$repository.XXXXXX")
    signspot export --tensorrt --out "$partial" "$@"
    mv -T "$partial" "$repository" || rm -r "$partial" # another replica on the same volume finished first
fi
exec signspot serve --host 0.0.0.0 --repository "$repository"
