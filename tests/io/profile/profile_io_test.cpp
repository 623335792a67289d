#include "origami/profile_io.hpp"

#include <doctest/doctest.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "command/samples/format1.hpp"

namespace profile_io_test {

using namespace origami;
namespace fs = std::filesystem;

struct temporary_directory_t {
  fs::path directory = fs::temp_directory_path() / ("origami-profile-" + std::to_string(std::random_device()()));

  temporary_directory_t() { fs::create_directory(directory); }
  ~temporary_directory_t() { fs::remove_all(directory); }

  [[nodiscard]] fs::path save(const std::string& name, const std::string& text) const {
    std::ofstream(directory / name, std::ios::binary) << text;
    return directory / name;
  }

  [[nodiscard]] std::ptrdiff_t count_files() const { return std::distance(fs::directory_iterator(directory), {}); }
};

std::vector<profile_entry_t> make_random_profile() {
  std::mt19937 random(1);
  std::vector<profile_entry_t> entries;
  for (std::uint32_t family = 0; family < family_count; ++family) {
    constants_t constants;
    for (const constant_spec_t& spec : constant_specs) {
      constants.*spec.member = std::uniform_real_distribution(spec.lowest, spec.highest)(random);
      if (family < 2) constants.*spec.member = family == 0 ? spec.lowest : spec.highest;
    }
    entries.push_back({"cdna3", static_cast<family_t>(family), constants});
  }
  entries.push_back({"cdna3", family_t::none, {.launch_ns = 1234.5F}});
  entries.push_back({"cdna3", family_t::triton, {.barrier_cycles = 7}, "moe"});
  return entries;
}

const constant_spec_t& first = constant_specs.front();
const std::string first_name(first.name);
const std::string first_lowest = detail::format_shortest(first.lowest);

std::string make_json(const std::string& constants) {
  return R"({"origami_profile": 1, "entries": [{"generation": "hopper", "family": "triton", "constants": {)" +
         constants + "}}]}";
}

std::string make_header(const std::string& constants) {
  return "// Origami profile, format 1.\nstd::array<profile_entry_t, 1> mine{{{\"hopper\", family_t::triton, {\n" +
         constants + "}}}};";
}

template <class Action>
void check_error(Action action, const std::string& cause) {
  CHECK_THROWS_WITH_AS(action(), doctest::Contains(cause.c_str()), error);
}

TEST_CASE_FIXTURE(temporary_directory_t, "a profile comes back bit for bit from both forms") {
  for (const char* name : {"profile.json", "profile.hpp", "profile"}) {
    for (const auto& entries : {make_random_profile(), std::vector<profile_entry_t>()}) {
      write_profile(directory / name, entries);
      CHECK(read_profile(directory / name) == entries);
    }
  }
  CHECK(count_files() == 3);
}

TEST_CASE_FIXTURE(temporary_directory_t, "an edited profile is read, and what it leaves out is unset") {
  std::vector<profile_entry_t> expected{{"hopper", family_t::triton, {}}};
  expected[0].constants.*first.member = first.lowest;
  const std::string byte_order_mark = "\xEF\xBB\xBF";
  CHECK(read_profile(save(
            "a.json", byte_order_mark + make_json("// mine\r\n\"" + first_name + "\": " + first_lowest))) == expected);
  CHECK(read_profile(save("a.hpp", byte_order_mark + make_header("// mine\r\n." + first_name + "/* was 7 */=\t" +
                                                                 first_lowest + "f"))) == expected);
}

TEST_CASE_FIXTURE(temporary_directory_t, "a bad profile is an error with its name and the cause") {
  const auto check_read_error = [this](const std::string& name, const std::string& text, const std::string& cause) {
    check_error([&] { read_profile(save(name, text)); }, name + ": " + cause);
  };
  const std::string key = '"' + first_name + '"';
  check_read_error("a.json", R"({"origami_profile": 3, "other": []})", "profile format 3 is newer than format 2");
  check_read_error("a.hpp", "// Origami profile, format 3. Other.", "profile format 3 is newer than format 2");
  check_read_error("a.json", make_json(R"("luck": 1)"), "'luck' is not a constant");
  check_read_error("a.hpp", make_header(".luck = 1"), "'luck' is not a constant");
  check_read_error("a.json", make_json(key + ": -1"), "the profile's " + first_name + " is -1");
  check_read_error("a.json", make_json(key + ": 1e300"), "the profile's " + first_name);
  check_read_error("a.hpp", make_header("." + first_name + " = nan"), "the profile's " + first_name + " is nan");
  check_read_error("a.json", make_json(key + R"(: "1")"), key + " must be a JSON number");
  check_read_error("a.json", make_json(key + ": 1, " + key + ": 1"), key + " is given twice");
  check_read_error("a.hpp", make_header("luck"), "line 3, column 1: '.' was expected");
  check_read_error("a.json", "{\n  oops", "not valid JSON: parse error at line 2, column 3");
  check_read_error("a.json",
                   R"({"origami_profile": 2, "entries": [{"generation": "cdna3", "constants": {"fill_steps": 1}}]})",
                   "the entry for cdna3 has no family, but fill_steps is a kernel constant");
  check_read_error("a.json", "[]", "\"origami_profile\" is missing");
  check_read_error("a.json", std::string(100, '['), "the JSON is nested");
  check_read_error("a.hpp", "int main() {}", "this is not a profile");
  check_read_error("a.json", "", "the file is empty");
  check_read_error("a.json", std::string("{\0}\0", 4), "this is UTF-16");
  check_read_error("a.json", std::string(5'000'000, ' '), "the file is over the limit");
  check_error([this] { read_profile(directory / "missing.json"); }, "missing.json: No such file");
  check_error([this] { read_profile(directory); }, "Is a directory");
}

TEST_CASE_FIXTURE(temporary_directory_t, "a write that is rejected or fails leaves the old profile whole") {
  const fs::path path = directory / "profile.hpp";
  const std::vector<profile_entry_t> old{{"hopper", family_t::triton, {}}};
  write_profile(path, old);

  check_error([&] { write_profile(path, old, "x; int y"); }, "must be a C++ identifier");
  check_error([&] { write_profile(path, {{{"a\", evil(), \"", family_t::ck, {}}}}); }, "must consist of letters");
  check_error([&] { write_profile(path, {{old[0], old[0]}}); }, "hopper triton has two entries");
  check_error([&] { write_profile(directory, old); }, "not a regular file");
  check_error([&] { write_profile(directory / "missing" / "a.json", old); }, "No such file");

  // A limit on file sizes fails a write half way, as a full disk does.
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit small{100, original.rlim_max};
  const auto original_handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  check_error([&] { write_profile(path, make_random_profile()); }, "File too large");
  setrlimit(RLIMIT_FSIZE, &original);
  std::signal(SIGXFSZ, original_handler);

  CHECK(read_profile(path) == old);
  CHECK(count_files() == 1);
}

TEST_CASE_FIXTURE(temporary_directory_t, "replacing a profile keeps its permissions and the links to it") {
  const fs::path path = save("profile.json", "old");
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, owner_only);
  fs::create_symlink(path, directory / "link.json");
  write_profile(directory / "link.json", make_random_profile());
  CHECK(fs::is_symlink(directory / "link.json"));
  CHECK(read_profile(path) == make_random_profile());
  CHECK(fs::status(path).permissions() == owner_only);
}

TEST_CASE("the saved format-1 samples load whole, in both forms") {
  const fs::path samples = fs::path(ORIGAMI_SOURCE_DIR) / "tests/command/samples";
  const std::vector<profile_entry_t> included(origami::profile.begin(), origami::profile.end());
  CHECK(read_profile(samples / "format1.hpp") == included);
  CHECK(read_profile(samples / "format1.json") == included);
  for (const profile_entry_t& entry : included) {
    const constants_t resolved = constants_for(entry.generation, entry.family, included);
    int set_count = 0;
    for (const constant_spec_t& spec : constant_specs) {
      if (entry.constants.*spec.member == unset_constant) continue;
      ++set_count;
      CHECK(resolved.*spec.member == entry.constants.*spec.member);
    }
    CHECK(set_count == 53);
  }
}

}  // namespace profile_io_test
