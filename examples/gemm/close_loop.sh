#!/usr/bin/env bash
# Times the example's kernels on an NVIDIA GPU, calibrates on those times, rebuilds with the profile, and scores the
# selections on new shapes. It needs nvcc and origami on PATH. usage: close_loop.sh OUTPUT_DIRECTORY
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: close_loop.sh OUTPUT_DIRECTORY}"
cd "$1"

build() { nvcc -std=c++20 -O2 -arch=sm_90 --expt-relaxed-constexpr --split-compile=0 -I"$here/../../include" -I. "$@"; }

build "$here/measure.cu" -o gemm_measure
./gemm_measure training > training.csv
origami calibrate training.csv -o profile.hpp

build "$here/main.cu" -o gemm -DGEMM_PROFILE='"profile.hpp"'
./gemm
build "$here/measure.cu" -o gemm_measure -DGEMM_PROFILE='"profile.hpp"'
./gemm_measure new > new.csv
