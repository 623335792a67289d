// Threads share one selector, with no lock of their own, from the library's first use on.
#include <cstddef>
#include <future>
#include <vector>

#include "origami/select.hpp"
#include "sample.hpp"

int main() {
  constexpr sample_t sample = make_sample(4);
  const origami::selector_t shared(sample.problem, sample.gpu, sample.configs);
  const auto total_latency = [&] {
    const origami::selector_t copy = shared;  // NOLINT(performance-unnecessary-copy-initialization): a read to race.
    double total = 0;
    for (std::size_t extent = 1; extent < 10'000; extent += 250) {
      total += shared.select({extent, extent, extent}).latency + copy.select({extent, 1, extent}).latency;
    }
    return total;
  };

  std::vector<std::future<double>> totals(4);
  for (auto& total : totals) total = std::async(std::launch::async, total_latency);
  const double expected = total_latency();
  for (auto& total : totals) {
    if (total.get() != expected) return 1;
  }
}
