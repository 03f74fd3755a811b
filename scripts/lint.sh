#!/usr/bin/env bash
# The formatter and the linters on all code. Every warning is an error.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages libgtest-dev clang-format clang-tidy shellcheck yosys
configure -DPACKSIM_TESTS=ON
cd "$root"

echo "clang-format"
find models sim tests \( -name '*.h' -o -name '*.cpp' \) -print0 |
  xargs -0 clang-format --dry-run --Werror

echo "shellcheck"
shellcheck --external-sources scripts/*.sh .ci/run

echo "verilator and yosys"
for geometry in "8 8 9 4" "1 1 1 1" "5 3 2 3"; do
  read -r rows columns taps lanes <<<"$geometry"
  verilator --lint-only -Wall --assert -y rtl rtl/pack_engine.sv \
    -GROWS="$rows" -GCOLUMNS="$columns" -GTAPS="$taps" -GLANES="$lanes"
  yosys -q -e '.*' -p "read_verilog -sv $(echo rtl/*.sv)
    hierarchy -check -top pack_engine -chparam ROWS $rows -chparam COLUMNS $columns \
      -chparam TAPS $taps -chparam LANES $lanes
    proc; opt_clean; check -assert; select -assert-none t:\$dlatch"
done

echo "clang-tidy"
# The shim is compiled only at run time, against the header that Verilator writes.
verilator --cc -y rtl rtl/pack_engine.sv -GTAPS=1 -GLANES=1 --Mdir "$build/lint"
clang-tidy --quiet sim/cosim/shim/shim.cpp -- -std=c++17 -isystem "$build/lint" \
  -isystem "$(verilator --getenv VERILATOR_ROOT)/include" 2>&1 | sed '/ generated\.$/d'
find tests sim models -name '*.cpp' -not -path '*/shim/*' -print0 |
  xargs -0 -n 1 -P "$(getconf _NPROCESSORS_ONLN)" \
    clang-tidy --quiet -p "$build" --extra-arg=-Wno-unknown-warning-option 2>&1 |
  sed '/ generated\.$/d'
