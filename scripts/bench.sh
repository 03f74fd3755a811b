#!/usr/bin/env bash
# Measures packsim's speed and memory beside those of an earlier commit, which it builds, and of the
# peers that you ask for. docs/speed.md has the method.
# Usage: bench.sh [--against COMMIT] [--only PART...] [--pytorch] [--scalesim FOLDER [--python PROGRAM]]
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

against=b692e2f # release 0.1
if [[ ${1-} == --against ]]; then
  against=${2:?--against needs a commit}
  shift 2
fi

install_packages git python3 time
if ! commit=$(git -C "$root" rev-parse --quiet --verify --short=7 "$against^{commit}"); then
  echo "This clone has no commit $against. Give another with --against, or fetch the whole history." >&2
  exit 2
fi
# shellcheck disable=SC2119
configure
build_target packsim
build_target host_limit
if [[ " $* " == *" --pytorch "* ]]; then pretrained_tools; fi

earlier=$build/earlier/$commit
if [[ ! -x $earlier/build/bin/packsim ]]; then
  mkdir -p "$earlier"
  git -C "$root" archive "$commit" | tar -x -C "$earlier"
  "$earlier/scripts/run.sh" --version >&2
fi

export PACKSIM_CACHE=${PACKSIM_CACHE:-$build/rtl-cache}
echo "earlier: commit $commit"
exec python3 -B "$root/scripts/bench/bench.py" "$build/bin" "$earlier/build/bin/packsim" "$@"
