#!/usr/bin/env bash
# Builds and runs a program of consumer/ outside the repository. usage: consume.sh METHOD
# CXX names the consumer's compiler, and CONSUMER_CMAKE its cmake.
set -euo pipefail
method=$1
test_directory=$(cd "$(dirname "$0")" && pwd)
root=$test_directory/../..
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
cd "$temporary_directory"

# The installation is moved before it is used, as packages and containers move it.
install_library() {
  cmake -S "$root" -B library -DORIGAMI_BUILD_TESTING=OFF -DORIGAMI_BUILD_COMMAND=OFF
  cmake --install library --prefix staged
  mv staged prefix
  export CMAKE_PREFIX_PATH=$PWD/prefix
}

build_with_cmake() {
  "${CONSUMER_CMAKE:-cmake}" -S "$test_directory/consumer" -B build -DMETHOD="$method" "$@" &&
    "${CONSUMER_CMAKE:-cmake}" --build build &&
    build/consumer
}

build_with_flags() {
  "${CXX:-c++}" -std=c++20 "$@" "$test_directory/consumer/main.cpp" -o consumer
  ./consumer
}

case $method in
  find_package)
    install_library
    for target in origami::origami roc::origami-headers; do
      build_with_cmake -DLINK=$target
    done
    # ROCm's include directory, in which AMD's Origami is installed too.
    build_with_cmake -DLINK=roc::origami -DORIGAMI_HIP_INCLUDE_DIR="$test_directory/amd_origami/include"
    ;;
  hipblaslt)
    install_library
    build_with_cmake -DLINK=roc::origami -DPROGRAM=hipblaslt.cpp -DORIGAMI_FORMOCAST_DIR="$test_directory/amd_origami"
    ;;
  add_subdirectory)
    build_with_cmake -DORIGAMI_SOURCE="$root" -DLINK=roc::origami
    ;;
  fetch_content)
    git init --quiet --initial-branch main repository
    cp -r "$root"/{CMakeLists.txt,LICENSE,cmake,include} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@example.invalid commit --quiet --message Copy
    build_with_cmake -DORIGAMI_SOURCE="file://$PWD/repository" -DLINK=origami::origami
    ;;
  pkg_config)
    install_library
    flags=$(PKG_CONFIG_PATH=prefix/share/pkgconfig pkg-config --cflags --libs origami)
    read -ra flags <<<"$flags"
    build_with_flags "${flags[@]}"
    ;;
  include_path)
    cp -r "$root/include" .
    build_with_flags -Iinclude
    ;;
  *)
    echo "unknown method: $method" >&2
    exit 2
    ;;
esac
