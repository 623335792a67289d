// GPUs described in JSON files.
#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "origami/gpu_io.hpp"

namespace {
namespace gpu_file_test {

using namespace origami;
using doctest::Contains;

loaded_gpu_t load_text(const std::string& text, std::size_t cus = 0) {
  struct temporary_file_t {
    std::filesystem::path path = std::filesystem::temp_directory_path() / ("gpu" + std::to_string(getpid()) + ".json");
    ~temporary_file_t() { std::filesystem::remove(path); }
  } const file;
  std::ofstream(file.path) << text;
  return load_gpu(file.path.string(), cus);
}

TEST_CASE("every product is read back from its JSON form, without notes") {
  for (const hardware_t& gpu : gpus::all) {
    CAPTURE(gpu.summary());
    const loaded_gpu_t loaded = load_text(gpu_to_json(gpu).dump());
    CHECK(loaded.gpu == gpu);
    CHECK(loaded.notes.empty());
  }
}

TEST_CASE("a name is accepted where a path is") {
  CHECK(load_gpu("NVIDIA H20").gpu == gpus::h20);
  CHECK(load_gpu("gfx942", 80).gpu == gpus::mi308x);
  CHECK(load_gpu("b200 MIG 1g.23gb").notes.size() == 1);
  CHECK_THROWS_WITH(load_gpu("mi999"), Contains("'mi999' is not a known GPU"));
  CHECK_THROWS_WITH(load_gpu("missing/h100.json"), Contains("missing/h100.json: No such file"));
}

TEST_CASE("a one-element list, a byte-order mark, CRLF and comments are accepted") {
  const std::string object = gpu_to_json(gpus::mi300x).dump();
  CHECK(load_text("\xEF\xBB\xBF// A copy.\r\n[" + object + "]\r\n").gpu == gpus::mi300x);
  CHECK(load_text(object, 38).gpu == find_gpu("mi300x", 38));
}

TEST_CASE("edited figures are used, and a peak that they contradict is noted") {
  nlohmann::ordered_json object = gpu_to_json(gpus::mi300x);
  object["cus"] = 608;
  object["lds_bytes"] = 131072;
  const loaded_gpu_t loaded = load_text(object.dump());
  CHECK(loaded.gpu.CU_per_L2 == 76);
  CHECK(loaded.gpu.lds_capacity == 131072);
  REQUIRE(loaded.notes.size() == 1);
  CHECK(loaded.notes[0].contains("bf16 2615"));
}

TEST_CASE("missing keys take the nearest product's values, with a note") {
  const loaded_gpu_t loaded = load_text(R"({"name": "w7800", "target": "gfx1100", "cus": 70, "dram_gb_per_s": 576})");
  CHECK(loaded.gpu.name == "w7800");
  CHECK(loaded.gpu.N_CU == 70);
  CHECK(loaded.gpu.dram_gb_per_s == 576);
  CHECK(loaded.gpu.isa == gpus::rx7900xtx.isa);
  REQUIRE(loaded.notes.size() == 1);
  CHECK(loaded.notes[0].ends_with("from the rx7900m table: clock, matrix rates, cache figures"));
}

TEST_CASE("without instructions, the stated peaks set the matrix rates") {
  const loaded_gpu_t loaded = load_text(R"({"name": "l20", "target": "sm_89", "cus": 92, "clock_ghz": 2.52,
      "l2_bytes_per_xcd": 100663296, "dram_gb_per_s": 864, "peak_tflops": {"bf16": 119.5, "fp8": 239}})");
  CHECK(loaded.gpu.peak_tflops(data_type_t::BFloat16) == doctest::Approx(119.5).epsilon(0.01));
  CHECK(loaded.gpu.peak_tflops(data_type_t::Half) == loaded.gpu.peak_tflops(data_type_t::BFloat16));
  CHECK(loaded.gpu.peak_tflops(data_type_t::Float8) == doctest::Approx(239).epsilon(0.01));
  CHECK(loaded.notes.empty());
}

TEST_CASE("a new target takes the missing figures from its generation") {
  const hardware_t gpu = load_text(R"({"target": "sm_103", "generation": "blackwell", "cus": 160})").gpu;
  CHECK(gpu.isa.target == "sm_103");
  CHECK(gpu.isa.instructions == gpus::b200.isa.instructions);
}

TEST_CASE("an invalid file gets a message that names the key and the value") {
  const auto load_with = [](const std::string& members) {
    load_text(R"({"target": "gfx942", "cus": 304, )" + members + "}");
  };
  CHECK_THROWS_WITH(load_with(R"("dram_gbps": 1)"), Contains(R"(the key "dram_gbps" is unknown)"));
  CHECK_THROWS_WITH(load_with(R"("clock_ghz": "2,1")"), Contains(R"(clock_ghz is "2,1", but must be a number)"));
  CHECK_THROWS_WITH(load_with(R"("clock_ghz": 2100)"), Contains("clock_ghz"));
  CHECK_THROWS_WITH(load_with(R"("xcds": 1.5)"), Contains("xcds is 1.5, but must be an integer"));
  CHECK_THROWS_WITH(load_with(R"("xcds": 305)"), Contains("xcds"));
  CHECK_THROWS_WITH(load_with(R"("name": "a\",b")"), Contains("name is"));
  CHECK_THROWS_WITH(load_with(R"("cus": 1)"), Contains("twice"));
  CHECK_THROWS_WITH(load_with(R"("isa": {"wave_size": -1})"), Contains("isa.wave_size is -1"));
  CHECK_THROWS_WITH(load_with(R"("isa": {"instructions": [{"type": "f16"}]})"), Contains("isa.instructions[0] is"));
  CHECK_THROWS_WITH(load_with(R"("peak_tflops": {"f17": 1})"), Contains(R"(peak_tflops is "f17")"));
  CHECK_THROWS_WITH(load_text(R"({"target": "gfx942"})"), Contains(R"("cus" is missing)"));
  CHECK_THROWS_WITH(load_text(R"({"target": "gfx942", "cus": 0})"), Contains("cus"));
  CHECK_THROWS_WITH(load_text(R"({"target": "gfx999", "cus": 8})"), Contains("'gfx999' has no table"));
  CHECK_THROWS_WITH(load_text("[{}, {}]"), Contains("lists 2 GPUs"));
}

}  // namespace gpu_file_test
}  // namespace
