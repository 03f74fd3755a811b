#!/usr/bin/env bash
# The formatter and the linters on all code. Every warning is an error.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages libgtest-dev clang-format clang-tidy shellcheck yosys
configure -DPACKSIM_TESTS=ON
cd "$root"

echo "clang-format"
find models sim tests docs \( -name '*.h' -o -name '*.cpp' -o -name '*.js' \) -print0 |
  xargs -0 clang-format --dry-run --Werror

echo "shellcheck"
shellcheck --external-sources scripts/*.sh tests/support/*.sh .ci/run

echo "ruff and mypy"
python_tools ruff==0.6.9 mypy==1.11.2
ruff format --quiet --no-cache --check scripts tests
ruff check --quiet --no-cache scripts tests
mypy --strict --ignore-missing-imports --cache-dir "$build/mypy" --no-error-summary scripts

echo "verilator and yosys"
for config in pack2304 pack576w tiny tests/rtl/*.yaml; do
  options=$(scripts/run.sh show "$config" --rtl)
  mapfile -t words <<<"$options"
  verilator --lint-only -Wall --assert -y rtl rtl/pack_pkg.sv rtl/pack_top.sv "${words[@]}"
  # The large engines have the same modules, and take Yosys minutes.
  [[ $config == pack* ]] || (cd rtl && yosys -q -e '.*' -p "$(yosys_elaboration "$options")
    proc; opt_clean; check -assert; select -assert-none t:\$dlatch")
done

echo "clang-tidy"
# The shim is compiled only at run time, against the header that Verilator writes.
verilator --cc --coverage-user -y rtl rtl/pack_pkg.sv rtl/pack_top.sv "${words[@]}" \
  --prefix Vpack_top --Mdir "$build/lint"
echo 'PORT(path_clk_i, 1)' >"$build/lint/ports.h"
clang-tidy --quiet sim/cosim/shim/shim.cpp -- -std=c++17 -isystem "$build/lint" \
  -isystem "$(verilator --getenv VERILATOR_ROOT)/include" 2>&1 | sed '/ generated\.$/d'
# Every other source is in the build's list, most of them as part of their folder's unity file.
run-clang-tidy -quiet -p "$build" -extra-arg=-Wno-unknown-warning-option 2>&1 |
  sed '/ generated\.$/d; /^clang-tidy/d'
