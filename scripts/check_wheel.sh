#!/usr/bin/env bash
# Installs the committed tree's Python package in three ways: from its git URL, from its wheel, and
# from that wheel in a bare Debian that has only Python. Each must run ResNet-50 as its command does.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages git debootstrap python3-dev python3-venv
as_root=()
((EUID == 0)) || as_root=(sudo)
work=$(mktemp -d)
trap '"${as_root[@]}" rm -rf --one-file-system "$work"' EXIT
# Debian's own Python, as that is the one in the bare system.
PATH=/usr/bin:$PATH

git clone --quiet "file://$root" "$work/clone"
"$work/clone/scripts/wheel.sh" "$work/wheels" 2>"$work/log" || { cat "$work/log" && exit 1; }
cd "$work"
cp clone/tests/python/installed.py .
rm -rf clone

# check_in_venv NAME REQUIREMENT
check_in_venv() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check "$2"
  echo -n "$1: "
  "$1/bin/python" installed.py
}
check_in_venv git "git+file://$root"
check_in_venv wheel wheels/packsim-*.whl

# shellcheck disable=SC1091
"${as_root[@]}" debootstrap --variant=minbase --include=python3 \
  "$(source /etc/os-release && echo "$VERSION_CODENAME")" bare >log
"${as_root[@]}" cp -r wheel installed.py bare/opt
echo -n "bare Debian: "
# The command finds its data through /proc.
"${as_root[@]}" unshare --pid --fork --mount-proc=bare/proc chroot bare /opt/wheel/bin/python /opt/installed.py
