#!/usr/bin/env bash
# Checks a kernel for two faults that nvcc does not report. usage: check_ptx.sh NVCC FILE.ptx
set -euo pipefail

# A reference to a constant of the host becomes a trap.
awk '/\.(func|entry) / { name = $0 } /^\ttrap;/ && name !~ /throw_/ { print "a trap in " name; exit 1 }' "$2"

# With recursion, ptxas counts only the kernel's own frame, and the launch overflows the stack.
report=$("$1" -arch=sm_90 -cubin -Xptxas=-v,-O0 "$2" -o "$2.cubin" 2>&1)
frame_bytes=$(grep -oP -m1 '\d+(?= bytes stack frame)' <<<"$report")
cumulative_bytes=$(grep -oP -m1 '\d+(?= bytes cumulative stack size)' <<<"$report")
echo "the kernel's frame has $frame_bytes bytes, and its stack $cumulative_bytes"
((cumulative_bytes > frame_bytes))
