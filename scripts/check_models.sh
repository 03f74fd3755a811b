#!/usr/bin/env bash
# Measures the figures of docs/language_models.md, and fails if one misses its bound. It installs
# PyTorch, and fetches four models from huggingface.co. Arguments choose parts: try --help.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

pretrained_tools
onnx_tools
export PACKSIM_CACHE=${PACKSIM_CACHE:-$build/rtl-cache}
exec python -B "$root/scripts/check_models/check_models.py" "$@"
