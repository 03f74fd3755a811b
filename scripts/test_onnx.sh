#!/usr/bin/env bash
# Holds the ONNX importer's values against ONNX Runtime and against ONNX's own tests.
# Arguments go to tests/onnx/differential_test.py: try --seeds 2000.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages
# shellcheck disable=SC2119
configure
build_target packsim
onnx_tools
python3 -B "$root/tests/onnx/differential_test.py" "$build/bin/packsim" "$@"
python3 -B "$root/tests/onnx/node_test.py" "$build/bin/packsim"
