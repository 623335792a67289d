// What the cases of table.py share. A case is named call/list, and one iteration calls it on each problem of the list.
#pragma once

#include <benchmark/benchmark.h>
#include <valgrind/callgrind.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "origami/hardware.hpp"

namespace speed {

/// A file that pools.py wrote.
template <class Problem>
struct list_t {
  std::string name;
  origami::hardware_t gpu;
  std::vector<Problem> problems;
  std::vector<typename Problem::operation::config_type> configs;
};

/// The lists of an operation in the directory that ORIGAMI_BENCH_LISTS names. `read_problem(stream, type)` and
/// `read_config(stream)` read one record each.
template <class Problem>
std::vector<list_t<Problem>> read_lists(auto read_problem, auto read_config) {
  const char* const directory = std::getenv("ORIGAMI_BENCH_LISTS");
  if (directory == nullptr) origami::detail::throw_error("ORIGAMI_BENCH_LISTS is not set; run table.py");
  std::vector<list_t<Problem>> lists;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::path(directory) / Problem::operation::name)) {
    std::ifstream stream(entry.path());
    stream.exceptions(std::ios::failbit);
    std::string gpu;
    std::string type;
    std::size_t problem_count = 0;
    std::size_t config_count = 0;
    stream >> gpu >> type >> problem_count >> config_count;
    list_t<Problem> list{entry.path().stem().string(), origami::find_gpu(gpu).value(), {}, {}};
    while (problem_count-- > 0) list.problems.push_back(read_problem(stream, origami::string_to_datatype(type)));
    for (std::size_t index = 0; index < config_count; ++index) {
      list.configs.push_back(read_config(stream));
      list.configs.back().index = index;
    }
    lists.push_back(list);
  }
  return lists;
}

/// Times `call(problem)`; under callgrind, counts its instructions on the first problems. `list` must outlive the run.
template <class Problem, class Call>
void register_case(const std::string& call_name, const list_t<Problem>& list, Call call) {
  const std::string name = call_name + '/' + list.name;
  benchmark::RegisterBenchmark(name.c_str(), [name, &list, call](benchmark::State& state) {
    const auto run_problems = [&](std::size_t count) {
      for (std::size_t index = 0; index < count; ++index) {
        auto result = call(list.problems[index]);
        benchmark::DoNotOptimize(result);
      }
    };
    run_problems(1);
    if (RUNNING_ON_VALGRIND) {
      const std::size_t count = std::min<std::size_t>(64, list.problems.size());
      const std::string label = name + ' ' + std::to_string(count);
      CALLGRIND_ZERO_STATS;
      run_problems(count);
      CALLGRIND_DUMP_STATS_AT(label.c_str());
      return state.SkipWithError("counted, not timed");
    }
    while (state.KeepRunningBatch(std::ssize(list.problems))) run_problems(list.problems.size());
  });
}

}  // namespace speed
