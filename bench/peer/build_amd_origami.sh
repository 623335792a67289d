#!/usr/bin/env bash
# Builds AMD's Origami (rocm-origami on PyPI) as a black box, to be timed beside this library.
#
# usage: build_amd_origami.sh DIRECTORY
#
#   DIRECTORY/libamd_origami.so   what amd_shim.hpp declares; AMD's own symbols are hidden
#   DIRECTORY/python              AMD's Python package, for PYTHONPATH
#
# It needs HIP's headers and runtime (on Debian: libamdhip64-dev), but no GPU. AMD's CMake project clones its build
# tools from GitHub, so the sources are compiled directly, with CMake's Release flags. CXX and PYTHON choose the tools.
set -euo pipefail

if [[ $# -ne 1 ]]; then
  echo "usage: $0 DIRECTORY" >&2
  exit 2
fi
here=$(dirname "$(realpath "$0")")
version=0.0.3
source=rocm_origami-$version
mkdir -p "$1"
cd "$1"

"${PYTHON:-python3}" -m venv venv
venv/bin/pip install --quiet nanobind==3.1.0 scikit-build-core
venv/bin/pip download --quiet --no-deps --no-build-isolation --no-binary rocm-origami "rocm-origami==$version"
tar xzf "$source.tar.gz"

nanobind=$(venv/bin/python -c 'import nanobind; print(nanobind.__path__[0])')
python_include=$(venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("include"))')
extension_suffix=$(venv/bin/python -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
compile=("${CXX:-c++}" -std=c++17 -O3 -DNDEBUG -fPIC -fvisibility=hidden -w -D__HIP_PLATFORM_AMD__ -I"$source/include")

mkdir -p objects python
for file in "$source"/src/origami/*.cpp "$source"/src/simulator/*/*.cpp; do
  "${compile[@]}" -c "$file" -o "objects/$(basename "$file" .cpp).o"
done
"${compile[@]}" -shared "$here/amd_shim.cpp" objects/*.o -lamdhip64 -o libamd_origami.so

cp -r "$source/python/src/origami" python/
"${compile[@]}" -shared -fno-strict-aliasing -I"$python_include" -I"$nanobind/include" \
  -I"$nanobind/ext/robin_map/include" "$nanobind/src/nb_combined.cpp" python/origami/bindings.cpp objects/*.o \
  -lamdhip64 -o "python/origami/origami$extension_suffix"
rm python/origami/bindings.cpp
PYTHONPATH=python venv/bin/python -c 'import origami; origami.select_config'
