#!/usr/bin/env bash
# Installs the oldest release that pyproject.toml allows of each dependency, and runs the tests on them.
# It needs uv, and the oldest Python that pydes supports. Arguments go to pytest:
#
#     bash scripts/check_lower_bounds.sh tests/io tests/store
set -euo pipefail
cd "$(dirname "$0")/.."

environment=$(mktemp -d)
trap 'rm -rf "$environment"' EXIT
uv venv --quiet --python "${PYTHON:-python3.11}" "$environment"
export VIRTUAL_ENV=$environment

uv pip install --resolution lowest-direct --only-binary :all: --requirements pyproject.toml
uv pip install --quiet hypothesis openpyxl pytest
"$environment/bin/python" -m pytest -q "${@:-tests}"
