#!/usr/bin/env bash
# Builds a wheel that holds the libraries that it needs, into build/wheel or the folder given. It is
# for the version of the `python3` on the PATH, and for Linuxes as new as this one.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

wheels=${1:-$build/wheel}
install_packages python3-dev
# Debian 12's patchelf is too old for auditwheel.
python_tools patchelf auditwheel==6.8.2 nanobind==3.1.0 scikit-build-core==1.2.1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The licences of what is compiled in or bundled ask that their notices go with it.
mkdir "$work/notices"
for package in libsystemc-dev libyaml-cpp-dev libhwy-dev libcli11-dev libfmt-dev \
  nlohmann-json3-dev libjs-chart.js libonnx-dev libprotobuf-dev libxxhash-dev; do
  cp "/usr/share/doc/$package/copyright" "$work/notices/${package%-dev}.txt"
done
cp /usr/share/common-licenses/Apache-2.0 "$work/notices/Apache-2.0.txt"
cp "$build"/venv/lib/python*/site-packages/nanobind-*.dist-info/licenses/LICENSE "$work/notices/nanobind.txt"

pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir "$work" \
  --config-settings build-dir="$build/wheel-build/{wheel_tag}" \
  --config-settings cmake.define.PACKSIM_NOTICES="$work/notices" "$root"
auditwheel repair --wheel-dir "$wheels" "$work"/packsim-*.whl
