# shellcheck shell=bash
# Finds what is missing, installs it where that is possible, and builds. Sourced by the scripts in the folder above.
# Everything here prints to standard error, which leaves standard output to results.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=${FABRICHECK_BUILD_DIR:-$root/build}

# A need is "Debian package=probe". A probe is a program, a header, or a Python module after "python:".
# shellcheck disable=SC2034  # the scripts that source this file use these
build_needs=(
  "g++=${CXX:-c++}" cmake=cmake make=make
  libboost-graph-dev=boost/graph/compressed_sparse_row_graph.hpp
  libmetis-dev=metis.h
  libmuparser-dev=muParser.h
  libpugixml-dev=pugixml.hpp
  libprotozero-dev=protozero/pbf_reader.hpp
  zlib1g-dev=zlib.h
  libyaml-cpp-dev=yaml-cpp/yaml.h
  libfmt-dev=fmt/format.h
  libcli11-dev=CLI/CLI.hpp
  nlohmann-json3-dev=nlohmann/json.hpp
)
simgrid_need=libsimgrid-dev=simgrid/s4u.hpp
figure_needs=(python3-matplotlib=python:matplotlib python3-jinja2=python:jinja2)
# shellcheck disable=SC2034
test_needs=(
  "${figure_needs[@]}"
  gcc=cc
  libgtest-dev=gtest/gtest.h
  libgmock-dev=gmock/gmock.h
  librapidcheck-dev=rapidcheck.h
  python3-pytest=python:pytest
  python3-yaml=python:yaml
  python3-networkx=python:networkx
  python3-jsonschema=python:jsonschema
  python3-numpy=python:numpy
  python3-scipy=python:scipy
  python3-pandas=python:pandas
  python3-tqdm=python:tqdm
  graphviz=dot
)

has_header() {
  local prefix prefixes
  IFS=':;' read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}" /usr/local /usr; do
    [[ -f $prefix/include/$1 ]] && return 0
  done
  # Environment modules often set CPATH instead.
  command -v "${CXX:-c++}" >/dev/null && "${CXX:-c++}" -x c++ -E - >/dev/null 2>&1 <<<"#if !__has_include(<$1>)
#error
#endif"
}

# The first Python that has pytest, or else the system's.
test_python() {
  local python
  for python in /usr/bin/python3 python3; do
    if "$python" -c 'import pytest' 2>/dev/null; then
      command -v "$python"
      return
    fi
  done
  echo /usr/bin/python3
}

is_present() {
  case $1 in
    python:*) "$(test_python)" -c "import importlib.util as u; exit(not u.find_spec('${1#python:}'))" 2>/dev/null ;;
    *.h | *.hpp) has_header "$1" ;;
    fuzzer-runtime) compgen -G "$(clang++ -print-runtime-dir 2>/dev/null)/libclang_rt.fuzzer*" >/dev/null ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

# try_to_install NEED... fails, and lists what is missing, if it cannot.
try_to_install() {
  local need packages=() probes=() as_root=()
  for need in "$@"; do
    is_present "${need#*=}" && continue
    packages+=("${need%%=*}")
    probes+=("${need#*=} (Debian: ${need%%=*})")
  done
  ((${#packages[@]} > 0)) || return 0

  ((EUID == 0)) || as_root=(sudo)
  if command -v apt-get >/dev/null && { ((EUID == 0)) || command -v sudo >/dev/null; }; then
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${packages[*]}" >&2
    if "${as_root[@]}" true; then
      "${as_root[@]}" apt-get update -qq >&2 || true
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" >&2 && return 0
    fi
  fi
  {
    echo "These are missing, and cannot be installed from here:"
    printf '  %s\n' "${probes[@]}"
  } >&2
  return 1
}

# install_missing NEED...
install_missing() {
  try_to_install "$@" && return 0
  echo "Install them or load their modules, and list any unusual prefixes in CMAKE_PREFIX_PATH." >&2
  exit 3
}

# The build can do without SimGrid, so only a new build folder asks for it, and nobody meets sudo at every run.
install_build_needs() {
  install_missing "${build_needs[@]}"
  [[ -f $build_dir/CMakeCache.txt ]] || try_to_install "$simgrid_need" || true
}

# The program takes the first of these Pythons that can draw.
install_figure_needs() {
  local python
  for python in "${FABRICHECK_PYTHON:-python3}" "${FABRICHECK_PYTHON:-/usr/bin/python3}"; do
    "$python" -c 'import jinja2, matplotlib' 2>/dev/null && return 0
  done
  install_missing "${figure_needs[@]}"
}

# configure FOLDER [CMAKE OPTION...] shows CMake's notices, warnings and errors, but not its progress.
configure() {
  cmake -S "$root" -B "$@" >/dev/null || exit 3
}

# build FOLDER TARGET...
build() {
  local folder=$1 cores
  shift
  cores=$(nproc)
  # A login node has many cores, but they are not all ours.
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < 16 ? cores : 16))}" --target "$@" 2>&1 |
    { grep --line-buffered -vE 'Built target|no work to do|Re-checking globbed|Consolidate compiler' || true; } >&2 || exit 3
}

build_program() {
  install_build_needs
  # A build without SimGrid looks for it again.
  [[ -x $build_dir/fabricheck && -f $build_dir/libfabricheck_simgrid.so ]] || configure "$build_dir"
  build "$build_dir" fabricheck_cli
}
