#!/usr/bin/env bash
# The formatter and the linters on all code. Every warning is an error.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages libgtest-dev clang-format clang-tidy shellcheck yosys
# shellcheck disable=SC2119
configure_tests
cd "$root"

echo "clang-format"
find models sim tests docs \( -name '*.h' -o -name '*.cpp' -o -name '*.js' \) -print0 |
  xargs -0 clang-format --dry-run --Werror

echo "shellcheck"
shellcheck --external-sources scripts/*.sh tests/support/*.sh .ci/run

echo "ruff and mypy"
python_tools ruff==0.6.9 mypy==1.11.2
ruff format --quiet --no-cache --check scripts sim tests
ruff check --quiet --no-cache scripts sim tests
mypy --cache-dir "$build/mypy" --no-error-summary scripts sim/python

echo "verilator and yosys"
mapfile -t core < <(core_sources)
checks="proc; opt_clean; check -assert; select -assert-none t:\$dlatch"
for config in pack2304 pack576w tiny fpga48 tests/rtl/*.yaml; do
  options=$(scripts/run.sh show "$config" --rtl)
  mapfile -t defines < <(grep '^-D' <<<"$options")
  mapfile -t parameters < <(grep '^-G' <<<"$options")
  lint=(verilator --lint-only -Wall --assert -y rtl "${defines[@]}")
  "${lint[@]}" --top-module pack_core "${core[@]}"
  "${lint[@]}" rtl/pack_pkg.sv rtl/pack_top.sv "${parameters[@]}"
  [[ $config != fpga48 ]] || "${lint[@]}" --top-module fpga_shell "${core[@]}" rtl/bench/fpga_shell.sv
  # The large engines have the same modules, and take Yosys minutes.
  [[ $config != pack* ]] || continue
  read_rtl="read_verilog -sv -Irtl ${defines[*]}"
  yosys -q -e '.*' -p "$read_rtl -defer ${core[*]}; hierarchy -check -top pack_core; $checks"
  yosys -q -e '.*' -p "$read_rtl rtl/pack_pkg.sv rtl/pack_top.sv
    chparam $(sed -n 's/^-G\(.*\)=/-set \1 /p' <<<"$options" | xargs) pack_top
    hierarchy -check -top pack_top; $checks"
done

echo "clang-tidy"
# The shim is compiled only at run time, against the header that Verilator writes.
verilator --cc --coverage-user -y rtl "${defines[@]}" --top-module engine_top "${core[@]}" \
  --prefix Vtop --Mdir "$build/lint"
echo 'PORT(clk_i, 1)' >"$build/lint/ports.h"
verilated=$(verilator --getenv VERILATOR_ROOT)/include
clang-tidy --quiet sim/cosim/shim/shim.cpp -- -std=c++17 -DINSTANCES=2 -isystem "$build/lint" \
  -isystem "$verilated" -isystem "$verilated/vltstd" 2>&1 | sed '/ generated\.$/d'
# Every other source is in the build's list, most of them as part of their folder's unity file.
run-clang-tidy -quiet -p "$build" -extra-arg=-Wno-unknown-warning-option 2>&1 |
  sed '/ generated\.$/d; /^clang-tidy/d'
