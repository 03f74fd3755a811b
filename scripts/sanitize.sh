#!/usr/bin/env bash
# Runs the tests under ASan and UBSan, and measures their line coverage of sim/ and models/.
# Arguments go to ctest. The lines that no test reaches are listed in build/sanitize/coverage.txt.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages "${test_packages[@]}" gcovr
export PACKSIM_CACHE=${PACKSIM_CACHE:-$build/rtl-cache}
build=$build/sanitize
configure -DPACKSIM_TESTS=ON -DCMAKE_BUILD_TYPE=Sanitize \
  -DCMAKE_CXX_FLAGS="-O1 -g1 --coverage -fsanitize=address,undefined -fno-sanitize-recover=all"
build_target packsim_tests
find "$build" -name '*.gcda' -delete
status=0
ctest --test-dir "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" --output-on-failure "$@" || status=$?
cd "$root"
gcovr --filter sim/ --filter models/ --gcov-ignore-parse-errors --output "$build/coverage.txt" \
  --print-summary --fail-under-line 90 "$build/CMakeFiles"
exit "$status"
