// A program that logs before, during and after main(), and never flushes.
#define DEBUG 1  // As many builds do.
#include <array>

#include "origami/logger.hpp"

namespace {

void record(std::string_view when) {
  if (!origami::detail::debug_log_enabled()) return;
  origami::detail::log_record(std::to_array<origami::detail::log_field_t>({{"when", when}}));
}

const struct lifetime_probe_t {
  lifetime_probe_t() { record("before"); }
  ~lifetime_probe_t() { record("after"); }
} lifetime_probe;

}  // namespace

int main() {
  record("during");
  origami::Logger::instance().update_from_env();
  record("reread");
}
