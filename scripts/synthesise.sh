#!/usr/bin/env bash
# Synthesises a config's RTL with Yosys, and prints each block's cells. Fails on a latch.
# Usage: synthesise.sh [--engine-only] [CONFIG [--set KEY=VALUE]...]
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages yosys
left_out='*piece_bank*' rest=(pack_walker weight_gather tile_gather transposer requantiser pack_top)
if [[ ${1:-} == --engine-only ]]; then
  left_out='*_gather* *transposer* *requantiser*' rest=()
  shift
fi
options=$("$root/scripts/run.sh" show "${1:-pack2304}" "${@:2}" --rtl)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$root/rtl"

# The hierarchy is kept, so each module is synthesised once. The transposer's banks are SRAMs.
yosys -q -p "$(yosys_elaboration "$options"); blackbox $left_out
  hierarchy -top pack_top; proc; opt_expr; opt_clean; wreduce; opt_merge; alumacc; memory_collect
  memory_map; techmap; dfflegalize -cell \$_DFF_P_ x; abc -fast -g cmos2; opt_clean
  select -assert-none t:*LATCH*; write_rtlil $work/netlist; tee -q -o $work/modules ls"

# A module comes once for each set of its parameters.
script="read_rtlil $work/netlist" reports=()
for block in pack_cell systolic_array winograd_operand winograd_column pack_engine "${rest[@]}"; do
  while read -r module; do
    reports+=("$work/${#reports[@]}.$block")
    script+="; tee -q -o ${reports[-1]} stat -tech cmos -top $module"
  done < <(grep -E "(^ *|\\\\)$block(\\\\|\$)" "$work/modules")
done
yosys -q -p "$script"

# A gate is four transistors: one NAND2.
printf '%-17s %10s %11s %10s\n' block cells flip-flops gates
for report in "${reports[@]}"; do
  awk -v block="${report##*.}" '/Number of cells/ {cells = $NF; flops = 0} /\$_DFF_P_/ {flops = $NF}
    /number of transistors/ {gates = $NF / 4}
    END {printf "%-17s %10d %11d %10d\n", block, cells, flops, gates}' "$report"
done
