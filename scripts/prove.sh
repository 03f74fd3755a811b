#!/usr/bin/env bash
# The formal proofs of rtl/formal, with Yosys. Each must hold, and must fail on a planted bug.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages yosys
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The smallest sizes that have every case: packs of 2, and 2 lanes.
sizes=(ROWS=2 COLUMNS=2 TAPS=1 LANES=2 TILE=0 AHEAD=0 FIELD_BITS=8 BANKS=2 WORD_BYTES=2
  SUM_WORD_BYTES=8 {INPUT,WEIGHT,SUM}_MACROS=2 {INPUT,WEIGHT,SUM,PIECE,STAGING}_ROW_BITS=3
  {REQUANTISER,TURN}_{SLOTS,RUN}"=1" INDEX_BITS=6 PIECE_BYTES=2
  SIGNATURE=0 STAGING_BYTES=2048 BUS_BYTES=16 PIECES=4 READ_IDS=16 VECTOR_LANES=1
  VECTOR_{,INPUT_,WEIGHT_}"BYTES=16" {DIVIDER,ROOT}_STAGES=1)

# holds TOP METHOD FILE...: in the working copy. Anything but a verdict ends the script.
holds() {
  local top=$1 method=$2 log
  log=$(cd "$work/rtl" && yosys -p "read_verilog -sv -formal -I. -DNO_CHECKS ${sizes[*]/#/-D} ${*:3}
    prep -flatten -top $top; memory_map; opt -fast -keepdc; sat $method -prove-asserts -set-assumes" 2>&1) || true
  if grep -q 'SUCCESS!' <<<"$log"; then return 0; fi
  if grep -q 'FAIL!' <<<"$log"; then return 1; fi
  tail <<<"$log" >&2
  exit 3
}

# prove CLAIM BUGGY_FILE SED_SCRIPT TOP METHOD FILE...
prove() {
  rm -rf "$work/rtl"
  cp -r "$root/rtl" "$work/rtl"
  if ! holds "${@:4}"; then
    echo "FAILED: $1" >&2
    exit 1
  fi
  sed -i "$3" "$work/rtl/$2"
  if holds "${@:4}"; then
    echo "FAILED: the proof that $1 misses the bug $3" >&2
    exit 1
  fi
  echo "proved, and fails on its planted bug: $1"
}

prove "a bank is never filled and drained at once" \
  transposer/turn_ping_pong.sv "s/taken_q != drained + 2'd2/taken_q != drained + 2'd3/" \
  turn_access "-tempinduct -maxsteps 4" transposer/turn_ping_pong.sv formal/turn_access.sv
prove "no piece is lost or reordered, for 14 cycles" \
  transposer/turn_ping_pong.sv 's/drained_q != filled_q \&\&/drained_q != taken_q \&\&/' \
  turn_order "-seq 14" transposer/turn_ping_pong.sv formal/turn_order.sv
prove "the walker reaches each pack of a triangle once, up to 7 x 7" \
  product/pass_walker.sv 's/first_reach_q + p.reach.filters_step/first_reach_q/' \
  triangle_reach "-seq 27" engine/engine_pkg.sv product/{pass_walker,slot_cursor,lane_cursor}.sv \
  formal/triangle_reach.sv
prove "two units never use one port at once" \
  memory/port_arbiter.sv 's/hold_o & ~in_flight_i/hold_o/' \
  port_sharing "-tempinduct -maxsteps 8" memory/port_arbiter.sv formal/port_sharing.sv

queues=(engine/engine_pkg.sv memory/{sram_macro,table_macro,macro_fifo}.sv)
prove "no command starts before its tokens" \
  sequencer/record_queue.sv "s/whole_q && awaited_o == '0 && !halt_i/whole_q \&\& awaited_o[4:0] == '0/" \
  token_order "-tempinduct -maxsteps 6" "${queues[@]}" sequencer/record_queue.sv formal/token_order.sv
prove "no burst crosses 4 KiB" \
  dma/burst_splitter.sv "s/ends_run = reach < /ends_run = reach <= /" \
  burst_bounds "-tempinduct -maxsteps 6" "${queues[@]}" dma/{jump_counter,burst_splitter}.sv \
  sequencer/fetch_unit.sv formal/burst_bounds.sv
prove "in pack_top, a bank is never read and written at once" \
  ideal/ping_pong.sv 's/write_ready_o = !full_q\[write_bank_q\]/write_ready_o = !full_q[0]/' \
  ping_pong "-tempinduct -maxsteps 4" pack_pkg.sv ideal/ping_pong.sv formal/ideal/bank_access.sv
prove "in pack_top, no block is lost or reordered, for 14 cycles" \
  ideal/ping_pong.sv 's/data_bank_q <= read_bank_q/data_bank_q <= write_bank_q/' \
  block_order "-seq 14" pack_pkg.sv ideal/{ping_pong,piece_bank}.sv formal/ideal/block_order.sv
prove "in pack_top, the walker visits each pack of a triangle once, up to 7 x 7" \
  ideal/triangle_rows.sv 's/end_column_i - 1/end_column_i - 2/' \
  triangle_walk "-seq 9" pack_pkg.sv ideal/{pack_walker,triangle_rows}.sv formal/ideal/triangle_walk.sv
