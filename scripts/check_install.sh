#!/usr/bin/env bash
# Installs the committed tree in both ways, from a clone and from its .deb. With the clone and its
# build gone, it runs each from another folder, and builds the example platform against the first.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages git dpkg-dev file
if dpkg-query -W packsim &>/dev/null; then
  echo "The package packsim is installed, and this check would remove it." >&2
  exit 2
fi
as_root=()
((EUID == 0)) || as_root=(sudo)
work=$(mktemp -d)
trap '"${as_root[@]}" dpkg --purge packsim &>/dev/null; rm -rf "$work"' EXIT
export PACKSIM_CACHE=$work/cache CCACHE_BASEDIR=$work/clone

git clone --quiet "file://$root" "$work/clone"
cd "$work/clone"
cmake -B build -G Ninja "$@" >/dev/null
cmake --build build >/dev/null
cmake --install build --prefix "$work/prefix" >/dev/null
cpack --config build/CPackConfig.cmake -B "$work/package" >/dev/null
mkdir "$work/elsewhere"
cd "$work/elsewhere"
rm -rf "$work/clone"
"${as_root[@]}" dpkg --install "$work"/package/packsim_*.deb >/dev/null

for program in "$work/prefix/bin/packsim" /usr/bin/packsim; do
  "$program" run resnet18 --html report.html | grep '^check: *passed'
  "$program" run article -c tiny --rtl | grep '^check: *passed'
done
cmake -S "$work/prefix/share/doc/packsim/docs/example" -B example -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build example >/dev/null
example/platform
