#!/usr/bin/env bash
# Measures packsim's speed and memory against the host's limit, and against the peers that you have.
# Usage: bench.sh [--scalesim FOLDER [--python PROGRAM]] [--stonne PROGRAM] [--only PART...]
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages python3 time
# shellcheck disable=SC2119
configure
build_target packsim
build_target host_limit
export PACKSIM_CACHE=${PACKSIM_CACHE:-$build/rtl-cache}
exec python3 "$root/scripts/bench.py" "$build/bin" "$@"
