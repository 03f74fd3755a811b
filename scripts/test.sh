#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest: try -R Mapper.
# With --quick first, only the quick tier, which needs no Chromium, Slurm or PyTorch.
# With CI set, compiler warnings are errors.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

if [[ ${1-} == --quick ]]; then
  set -- --label-regex quick "${@:2}"
  install_packages "${quick_test_packages[@]}"
else
  install_packages "${test_packages[@]}"
  torch_tools
fi
configure_tests ${CI:+-DPACKSIM_WERROR=ON}
build_target packsim_tests
export PACKSIM_CACHE=${PACKSIM_CACHE:-$build/rtl-cache}
ctest --test-dir "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" --output-on-failure \
  --no-tests=error "$@"
