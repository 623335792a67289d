// The columns that belong to no operation.
#pragma once

#include <array>

#include "origami/model/fields.hpp"

namespace origami::cli::columns {

inline constexpr field_info_t gpu{.name = "gpu", .aliases = "device_name"};
inline constexpr field_info_t arch{.name = "arch", .aliases = "gfx"};
inline constexpr field_info_t cus{.name = "cus", .aliases = "cu_num cu_count"};
inline constexpr field_info_t pool{.name = "pool"};
inline constexpr field_info_t time_us{.name = "time_us"};
inline constexpr field_info_t predicted_us{.name = "predicted_us"};
inline constexpr field_info_t weight{.name = "weight"};
inline constexpr field_info_t calls{.name = "calls", .aliases = "count call_count num_calls"};

inline constexpr std::array all{gpu, arch, cus, pool, time_us, predicted_us, weight, calls};

}  // namespace origami::cli::columns
