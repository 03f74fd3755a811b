#!/usr/bin/env bash
# The whole RTL regression, which takes hours on two cores. Its first 20 seeds are part
# of test.sh. Reports go to build/verify.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages jq
plot_tools
cd "$root"
export PACKSIM_CACHE=${PACKSIM_CACHE:-$build/rtl-cache}
reports=$build/verify
mkdir -p "$reports"
small=(-c tiny)
for config in tests/rtl/*.yaml; do small+=(-c "$config"); done

scripts/prove.sh
scripts/run.sh verify "${small[@]}" -c pack2304 -c pack576w --seeds 100 \
  --failures "$reports" --junit "$reports/junit.xml" --json "$reports/regression.json"
scripts/run.sh verify "${small[@]}" --coverage --json "$reports/coverage.json"
jq --exit-status '.coverage | .plan.percent == 100 and .line.percent == 100 and .toggle.percent >= 95' \
  "$reports/coverage.json"
scripts/mutate.py
scripts/run.sh verify --core -c tiny -c tests/rtl/odd.yaml -c pack2304 -c pack576w --seeds 100 \
  --failures "$reports" --json "$reports/core.json"
scripts/run.sh verify --core -c tiny -c tests/rtl/odd.yaml --coverage --json "$reports/core_coverage.json"
jq --exit-status '.coverage | .plan.percent == 100 and .line.percent == 100' "$reports/core_coverage.json"
scripts/mutate.py --core
scripts/test_cocotb.sh
scripts/check_core.py --plot "$reports/core_cycles.png"
scripts/fpga.sh
PACKSIM_SEEDS=200 scripts/test.sh -V -R WholeLayers
scripts/run.sh run resnet18 --rtl --json "$reports/resnet18.json"
scripts/run.sh run encoder --param lengths=mnli --rtl --json "$reports/encoder.json"
for config in pack2304 pack576w; do
  scripts/timing.sh "$config" --check-model --jobs 2 --json "$reports/timing_$config.json"
done
