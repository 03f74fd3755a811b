#!/usr/bin/env bash
# The outside check of pack_core: cocotb runs a compiled image on cocotbext-axi's models. It must
# pass, and must fail on a bug that is planted in the DMA.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages python3-dev
newer_verilator
python_tools cocotb==2.1.0 cocotbext-axi==0.1.28

work=$build/cocotb
rm -rf "$work"
mkdir -p "$work"
cp -r "$root/rtl" "$work/rtl"
"$root/scripts/run.sh" compile "$root/tests/cocotb/network.yaml" -c tiny -o "$work/image"

# A Verilator may come with a compiler of its own, whose libraries Python could not load.
export MAKEFLAGS="-j2 CXX=g++ LINK=g++ AR=ar OBJCACHE=ccache OPT_FAST=-O0"
bench() { python3 -B "$root/tests/cocotb/run.py" "$work/rtl" "$work/image" "$work/sim" >"$work/log" 2>&1; }

if ! bench; then
  tail -n 60 "$work/log" >&2
  exit 1
fi
grep 'TESTS=' "$work/log"

# The bytes of a burst that begins within a beat now lie in the wrong place of staging.
sed -i "s/staged_o <= staged_q - /staged_o <= staged_q + /" "$work/rtl/dma/burst_splitter.sv"
if bench || ! grep -q 'bytes of the output .* are wrong' "$work/log"; then
  echo "FAILED: the bench misses the bug in the DMA" >&2
  exit 1
fi
echo "passes, and fails on its planted bug"
