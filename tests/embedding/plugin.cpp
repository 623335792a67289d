// A shared library with Origami inside, as hipBLASLt or a Python extension has it.
#include <cstddef>

#include "origami/select.hpp"
#include "sample.hpp"

namespace {

constexpr sample_t sample = make_sample(4);
const origami::selector_t selector(sample.problem, sample.gpu, sample.configs);

/// Selects while the library is being unloaded.
const struct unload_probe_t {
  ~unload_probe_t() { static_cast<void>(selector.select({64, 64, 64})); }
} unload_probe;

}  // namespace

extern "C" double select_latency(std::size_t extent) { return selector.select({extent, extent, extent}).latency; }
extern "C" const void* get_table_address() { return &origami::gpus::mi300x; }
