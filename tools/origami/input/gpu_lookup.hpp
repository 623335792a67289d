// The GPU that an option or a cell names.
#pragma once

#include <cstddef>
#include <string_view>

#include "origami/hardware.hpp"

namespace origami::cli {

/// A product, a compiler target or a JSON file; `cus` is 0 for the whole GPU. Equal GPUs share one address, which is
/// valid until the process exits.
const hardware_t& get_gpu(std::string_view name, std::size_t cus = 0);

}  // namespace origami::cli
