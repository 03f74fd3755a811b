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
names=(ROWS COLUMNS TAPS LANES TILE AHEAD)
for geometry in "8 8 9 4 0 0" "1 1 1 1 0 0" "5 3 2 3 0 0" "8 8 9 1 4 0" "2 3 17 2 2 1"; do
  read -r -a values <<<"$geometry"
  for_verilator=() for_yosys=""
  for i in "${!names[@]}"; do
    for_verilator+=("-G${names[i]}=${values[i]}")
    for_yosys+=" -set ${names[i]} ${values[i]}"
  done
  verilator --lint-only -Wall --assert -y rtl rtl/pack_engine.sv "${for_verilator[@]}"
  yosys -q -e '.*' -p "read_verilog -sv $(echo rtl/*.sv)
    chparam $for_yosys pack_engine; hierarchy -check -top pack_engine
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
