# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and builds. It writes only to standard
# error, so that standard output belongs to packsim.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

build_packages=(g++ make cmake ninja-build pkg-config ccache verilator libsystemc-dev
  libyaml-cpp-dev libhwy-dev libcli11-dev libfmt-dev nlohmann-json3-dev zlib1g-dev
  libjs-chart.js libonnx-dev libprotobuf-dev libxxhash-dev liblz4-dev)
quick_test_packages=(libgtest-dev libonnx-testdata python3-jsonschema python3-yaml python3-onnx
  xz-utils)
# shellcheck disable=SC2034
test_packages=("${quick_test_packages[@]}" chromium munge slurmctld slurmd slurm-client)

# install_packages [PACKAGE...]: those of the build, and these.
install_packages() {
  local package missing=() wanted=("${build_packages[@]}" "$@") as_root=()
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    if [[ ! -x $build/bin/packsim ]]; then
      echo "There is no apt here. Install your system's equivalents of: ${wanted[*]}" >&2
    fi
    return
  fi
  for package in "${wanted[@]}"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || true
  if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null; then
    echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
    exit 3
  fi
}

# configure [CMAKE_OPTION...]: does nothing if the build folder is ready and there is no option.
configure() {
  local generator=() log
  if (($# == 0)) && [[ -f $build/build.ninja || -f $build/Makefile ]]; then return; fi
  if [[ ! -f $build/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  if ! log=$(cmake -S "$root" -B "$build" "${generator[@]}" "$@" 2>&1); then
    echo "$log" >&2
    exit 3
  fi
}

# build_target TARGET [ITS_PATH]: one build at a time, and silent unless it is the first.
build_target() {
  local command=(cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "$1") log
  if command -v flock >/dev/null; then command=(flock "$build/lock" "${command[@]}"); fi
  if [[ ! -e $build/${2-bin/$1} ]]; then
    "${command[@]}" >&2 </dev/null || exit 3
  elif ! log=$("${command[@]}" 2>&1 </dev/null); then
    echo "$log" >&2
    exit 3
  fi
}

transformer_packages=(torch==2.16.0 transformers==5.27.1)

# python_tools PACKAGE...: a virtual environment in the build folder, put first on the PATH.
python_tools() {
  install_packages python3 python3-venv
  [[ -x $build/venv/bin/pip ]] || python3 -m venv "$build/venv" >&2
  "$build/venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
  PATH=$build/venv/bin:$PATH
}

# What tests/onnx needs. A seed gives the same graph only with the same versions.
onnx_tools() { python_tools onnx==1.24.0 onnxruntime==1.32.0 numpy==2.4.6; }

# configure_python [CMAKE_OPTION...]: with the Python package.
configure_python() {
  install_packages python3-dev
  python_tools nanobind==3.1.0 numpy==2.4.6
  configure -DPACKSIM_PYTHON=ON -DPython_EXECUTABLE="$build/venv/bin/python" "$@"
}

# configure_tests [CMAKE_OPTION...]: that, and what the quick tests need.
configure_tests() {
  onnx_tools
  python_tools pandas==3.1.2 pytest==9.2.0
  configure_python -DPACKSIM_TESTS=ON "$@"
}

# The Python package, built and on the PYTHONPATH, with what pretrained models need: about 6 GB.
pretrained_tools() {
  install_packages
  python_tools "${transformer_packages[@]}"
  configure_python
  build_target python_package python
  export PYTHONPATH=$build/python
}

plot_tools() { python_tools matplotlib==3.11.2; }

# What the tests of PyTorch modules and of the tutorial need: about 6 GB.
torch_tools() {
  python_tools "${transformer_packages[@]}" onnxscript==0.7.2 timm==1.0.32 scikit-learn==1.9.1
  plot_tools
}

# The files of pack_core, below the current folder's rtl/, with the package first.
core_sources() {
  printf '%s\n' rtl/engine/engine_{pkg,top}.sv \
    rtl/{common,array,memory,product,requantiser,transposer,core,dma,lanes,sequencer,vector}/*.sv
}

# Puts a Verilator of 5.036 or later first on the PATH: the one that is there, or else conda-forge's.
newer_verilator() {
  if [[ $(verilator --version) > "Verilator 5.036" ]]; then return; fi
  if [[ ! -x $build/verilator/bin/verilator ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "This needs Verilator 5.036 or later. Put one on the PATH, or install micromamba." >&2
      exit 3
    fi
    micromamba create --quiet --yes --prefix "$build/verilator" --channel conda-forge verilator=5.052 >&2
  fi
  # Only that program: its compilers and its Python must not hide the system's.
  mkdir -p "$build/verilator/alone"
  ln -sf ../bin/verilator "$build/verilator/alone"
  PATH=$build/verilator/alone:$PATH
}
