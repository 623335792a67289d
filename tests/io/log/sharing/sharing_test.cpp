// One log file among threads, copies of the library and processes.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <latch>
#include <thread>

#include "io/log/fixture.hpp"

extern "C" const void* log_rows_first(std::uint64_t first, std::uint64_t count);
extern "C" const void* log_rows_second(std::uint64_t first, std::uint64_t count);

namespace {

using log_fixture::lines_t;

struct shared_log_t : log_fixture::temporary_log_t {
  /// Runs lifetime.cpp, and returns what it prints on standard error.
  [[nodiscard]] lines_t run_program() const {
    const std::string command = "'" LIFETIME_PROGRAM "' 2>'" + get_path("errors") + "'";
    REQUIRE(std::system(command.c_str()) == 0);  // NOLINT(bugprone-command-processor): the test's own program.
    return read_lines("errors");
  }
};

TEST_CASE_FIXTURE(shared_log_t, "threads in two copies of the library lose no row and write one header") {
  constexpr std::uint64_t thread_count = 8;
  constexpr std::uint64_t rows_per_thread = 200;
  REQUIRE(log_rows_first(0, 0) != log_rows_second(0, 0));
  lines_t expected;
  for (std::uint64_t row = 0; row < thread_count * rows_per_thread; ++row) {
    expected.push_back(std::to_string(row) + "," + std::to_string(row));
  }
  std::ranges::sort(expected);
  // Each round races for the header of a new file.
  for (int round = 0; round < 20; ++round) {
    const std::string name = std::to_string(round) + ".csv";
    log_to(name);
    std::latch start(thread_count);
    std::vector<std::thread> threads;
    threads.reserve(thread_count);
    for (std::uint64_t number = 0; number < thread_count; ++number) {
      threads.emplace_back([&start, number] {
        start.arrive_and_wait();
        (number % 2 == 0 ? log_rows_first : log_rows_second)(number * rows_per_thread, rows_per_thread);
      });
    }
    for (std::thread& thread : threads) thread.join();
    lines_t rows = read_lines(name);
    REQUIRE(rows.at(0) == "row,again");
    rows.erase(rows.begin());
    std::erase(rows, "");  // A copy that opens the file while another is stopped in mid-row adds an empty line.
    std::ranges::sort(rows);
    REQUIRE(rows == expected);
  }
}

TEST_CASE_FIXTURE(shared_log_t, "a program that never flushes keeps every row, and the next one appends") {
  log_to("log.csv");
  CHECK(run_program().empty());
  CHECK(run_program().empty());
  CHECK(read_lines("log.csv") ==
        lines_t{"when", "before", "during", "reread", "after", "before", "during", "reread", "after"});
}

TEST_CASE_FIXTURE(shared_log_t, "an unwritable path is reported once, and the program goes on") {
  std::filesystem::create_directory(get_path("directory.csv"));
  for (const auto& [name, cause] :
       {std::pair{"missing/log.csv", "No such file or directory"},
        std::pair{"missing/log.txt", "No such file or directory"}, std::pair{"directory.csv", "Is a directory"}}) {
    log_to(name);
    CHECK(run_program() == lines_t{"origami: the debug log is off: cannot write '" + get_path(name) + "': " + cause});
  }
}

}  // namespace
