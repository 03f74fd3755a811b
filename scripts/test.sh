#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest: try -R Mapper.
# With CI set, compiler warnings are errors.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages "${test_packages[@]}"
configure -DPACKSIM_TESTS=ON ${CI:+-DPACKSIM_WERROR=ON}
build_target packsim_tests
export PACKSIM_CACHE=${PACKSIM_CACHE:-$build/rtl-cache}
ctest --test-dir "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" --output-on-failure \
  --no-tests=error "$@"
