// A shared library with a copy of the log of its own. LOG_ROWS names its one function.
#include <array>
#include <cstdint>

#include "origami/logger.hpp"

extern "C" [[gnu::visibility("default")]] const void* LOG_ROWS(std::uint64_t first, std::uint64_t count) {
  using origami::detail::log_field_t;
  origami::Logger::instance().update_from_env();
  for (std::uint64_t row = first; row < first + count; ++row) {
    origami::detail::log_record(std::to_array<log_field_t>({{"row", row}, {"again", row}}));
  }
  return &origami::Logger::instance();
}
