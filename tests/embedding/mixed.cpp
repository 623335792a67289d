// Both translation units of one program. With WITH_HIP it sees HIP's headers and is built for this processor; without,
// neither.
#include <cstddef>

#include "origami/select.hpp"
#include "sample.hpp"

origami::selector_t make_selector_with_hip(const sample_t& sample);
origami::selection_t select_with_hip(const origami::selector_t& selector, const origami::problem_t& problem);
origami::hardware_t query_with_hip();

#ifdef WITH_HIP
#include "../hardware/device/fake_runtime.hpp"

origami::selector_t make_selector_with_hip(const sample_t& sample) {
  return {sample.problem, sample.gpu, sample.configs};
}

origami::selection_t select_with_hip(const origami::selector_t& selector, const origami::problem_t& problem) {
  return selector.select_index(problem.size, problem.batch);
}

origami::hardware_t query_with_hip() {
  install({});
  return origami::hardware_t::get_hardware_for_device(0);
}

#else

int main() {
  if (query_with_hip() != origami::gpus::mi300x) return 1;
  for (std::size_t seed = 0; seed < 200; ++seed) {
    const sample_t sample = make_sample(seed);
    const origami::problem_t& problem = sample.problem;
    const origami::selection_t expected = origami::select_index(problem, sample.gpu, sample.configs);
    for (const origami::selection_t& actual :
         {make_selector_with_hip(sample).select_index(problem.size, problem.batch),
          select_with_hip(origami::selector_t(problem, sample.gpu, sample.configs), problem)}) {
      if (actual.index != expected.index || actual.latency != expected.latency) return 1;
    }
  }
}

#endif
