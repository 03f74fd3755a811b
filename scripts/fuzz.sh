#!/usr/bin/env bash
# Fuzzes each reader with libFuzzer, under ASan and UBSan. Findings are left in build/fuzz.
# Usage: fuzz.sh [SECONDS_FOR_EACH [EXTENSION...]]
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages clang libclang-rt-14-dev libonnx-testdata
onnx_tools
build=$build/fuzz
# Clang 14 cannot compile a coroutine with the check of function types.
sanitizers="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=function -fno-sanitize-recover=all"
configure -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Fuzz \
  -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only $sanitizers"
build_target packsim_fuzz
cd "$build"

seeds() {
  local models=/usr/share/libonnx-testdata/data/node
  case $1 in
    yaml) cp "$root"/workloads/{article,encoder,alexnet}.yaml "$root"/{configs,tests/fuzz}/*.yaml "$2" ;;
    csv)
      printf 'Layer,H,W,R,S,C,F,Stride,Batch\na_DP,9,9,3,3,2,4,2,1,2:4\n' >"$2/a"
      echo '"b",4,5,6,#c' >"$2/b"
      printf ',Layer,batch,M,N,K\n0,qk,2,4,4,8\n' >"$2/c"
      printf 'Name,IFMAP Height,IFMAP Width,Filter Height,Filter Width,Num Filter,Channels,Padding,Stride height,Stride width\nc,9,9,3,3,4,2,1,2,1\n' >"$2/d"
      ;;
    cfg) printf '[a]\nArrayHeight: 4\nArrayWidth = 4\nIfmapSramSzkB: 1\nFilterSramSzkB: 1\nOfmapSramSzkB: 1\nDataflow: os\nBandwidth: 1,2\nInterfaceBandwidth: USER\n' >"$2/a" ;;
    txt) printf 'length\n3\n0, 5 # c\n' >"$2/a" ;;
    npy) printf "\x93NUMPY\x01\x00\x3a\x00{'descr': '>i4', 'fortran_order': True, 'shape': (1, 2), }12345678" >"$2/a" ;;
    onnx)
      for model in "$models"/*/model.onnx; do cp "$model" "$2/$(basename "${model%/*}")"; done
      python3 -B "$root/tests/onnx/write_models.py" "$2" 600
      ;;
  esac
}

seconds=${1:-600} kinds=("${@:2}")
((${#kinds[@]} > 0)) || kinds=(yaml onnx csv cfg npy txt)
for kind in "${kinds[@]}"; do
  mkdir -p "corpus/$kind"
  seeds "$kind" "corpus/$kind"
  PACKSIM_FUZZ_FILE=input.$kind bin/packsim_fuzz -max_total_time="$seconds" -max_len=8192 -timeout=20 \
    -artifact_prefix="$kind-" "corpus/$kind" 2>"$kind.log" || { tail -40 "$kind.log" && exit 1; }
  echo "$kind: $(tail -1 "$kind.log")"
done
