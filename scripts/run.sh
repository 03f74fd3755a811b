#!/usr/bin/env bash
# Installs what is missing, builds packsim if it is stale, and runs it with these arguments.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

if [[ ${1-} == generate ]]; then
  pretrained_tools
  exec python -m packsim "$@"
fi
# shellcheck disable=SC2119
install_packages
# shellcheck disable=SC2119
configure
build_target packsim
exec "$build/bin/packsim" "$@"
