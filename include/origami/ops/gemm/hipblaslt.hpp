// The limits that hipBLASLt's host code puts on a Stream-K launch (TensileLite's ContractionSolution.cpp).
#pragma once

#include <cstddef>

#include "origami/version.hpp"

namespace origami::inline ORIGAMI_ABI::detail::hipblaslt {

// Pass these by value: nvcc's device code traps on a reference to a constant of the host.

// The tree reduction divides a 24-bit step index by a 16-bit step count. At these limits the host launches a
// data-parallel grid instead.
inline constexpr std::size_t total_step_limit = std::size_t{1} << 24U;
inline constexpr std::size_t step_limit = std::size_t{1} << 16U;  ///< Of a tile, and of a workgroup.
/// Newer hosts also apply this limit, over the work-items of a workgroup, to the total steps.
inline constexpr std::size_t work_item_limit = std::size_t{1} << 32U;

/// Each workgroup of a tree reduction has a flag: there are 2048, less the work-queue counters of 8 XCDs.
inline constexpr std::size_t max_flag_count = 1792;

/// config_t::stream_k of a kernel that takes whole tiles from work queues, and so runs as a data-parallel one does.
inline constexpr int work_queue_mode = 4;
inline constexpr std::size_t max_work_queue_occupancy = 3;

}  // namespace origami::inline ORIGAMI_ABI::detail::hipblaslt
