#!/usr/bin/env bash
# Synthesises a config's RTL with Yosys, and prints each block's cells. Fails on a latch.
# Usage: synthesise.sh [CONFIG [--set KEY=VALUE]...]
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages yosys
options=$("$root/scripts/run.sh" show "${1:-pack2304}" "${@:2}" --rtl)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$root/rtl"

# The hierarchy is kept, so each module is synthesised once. The transposer's banks are SRAMs.
yosys -q -p "$(yosys_elaboration "$options"); blackbox *piece_bank*
  synth -top pack_top -noabc -noshare -nofsm; dfflegalize -cell \$_DFF_P_ x; abc -fast -g cmos2; opt_clean
  select -assert-none t:*LATCH*; write_rtlil $work/netlist; tee -q -o $work/modules ls"

blocks=(pack_cell pack_engine pack_walker weight_gather tile_gather transposer requantiser pack_top)
script="read_rtlil $work/netlist"
for block in "${blocks[@]}"; do
  module=$(grep -m1 -E "(^ *|\\\\)$block(\\\\|\$)" "$work/modules" | tr -d ' ')
  script+="; tee -q -o $work/$block stat -tech cmos -top $module"
done
yosys -q -p "$script"

# A gate is four transistors: one NAND2.
printf '%-14s %10s %11s %10s\n' block cells flip-flops gates
for block in "${blocks[@]}"; do
  awk -v block="$block" '/Number of cells/ {cells = $NF; flops = 0} /\$_DFF_P_/ {flops = $NF}
    /number of transistors/ {gates = $NF / 4}
    END {printf "%-14s %10d %11d %10d\n", block, cells, flops, gates}' "$work/$block"
done
