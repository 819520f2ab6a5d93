#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. The system's python3 is left alone.
set -euo pipefail
umask 022
source_dir="$(cd "$(dirname "$0")" && pwd)"
# Not under /root, since students' code runs as another user and must still import NumPy.
prefix="${AUTOGRADER_PREFIX:-/opt/autograder}"

if ! python3 -m pip --version >/dev/null 2>&1 || [[ "$(ldconfig -p)" != *libseccomp.so.2* ]]; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y libseccomp2 python3-pip
fi
python3 -m pip install --quiet --upgrade --target "$prefix/tools" 'uv>=0.9,<1'
export UV_PYTHON_INSTALL_DIR="$prefix/python" UV_LINK_MODE=copy
export UV_COMPILE_BYTECODE="${UV_COMPILE_BYTECODE:-1}"
uv="$prefix/tools/bin/uv"
# The Python that built the bundle. If the image lacks it, uv downloads it.
"$uv" venv --quiet --clear --no-project --python "$(cat "$source_dir/python-version")" "$prefix/venv"
# If PyTorch is listed, its CPU build: the one on PyPI brings several GB of GPU libraries.
"$uv" pip install --quiet --python "$prefix/venv" --torch-backend cpu -r "$source_dir/requirements.txt"

python="$prefix/venv/bin/python"
packages="$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -r "$source_dir/files/bundle/engine/autograder" "$packages/"
chmod -R a+rX "$packages/autograder"
"$python" -m compileall -q "$packages/autograder"
