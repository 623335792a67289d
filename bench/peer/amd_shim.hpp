// AMD's Origami behind plain types, so that one program can time it beside this library.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace peer {

using dimensions_t = std::array<std::size_t, 3>;  ///< m, n, k.

struct gpu_t {
  std::string target;  ///< "gfx942".
  std::size_t cus;
  std::size_t lds_bytes;
  std::size_t l2_bytes_per_xcd;
  int clock_khz;
};

/// Short type names, such as "bf16". A is transposed and B is not.
struct operands_t {
  std::string input_type;
  std::string output_type;
};

/// What hipBLASLt sends, apart from the index and the unlimited workspace.
struct kernel_t {
  dimensions_t tile;
  dimensions_t instruction;
  int occupancy;
  int workgroup_mapping;
  int cache_hints_a;
  int cache_hints_b;
};

/// The constructor converts the inputs, so that each method is one call of AMD's function of that name.
class [[gnu::visibility("default")]] amd_origami_t {
 public:
  amd_origami_t(const gpu_t& gpu, const operands_t& operands, const std::vector<kernel_t>& kernels);
  ~amd_origami_t();

  /// Both return the index of the winner.
  [[nodiscard]] std::size_t select_config(dimensions_t size, std::size_t batch) const;
  [[nodiscard]] std::size_t rank_configs(dimensions_t size, std::size_t batch) const;

 private:
  struct inputs_t;
  std::unique_ptr<const inputs_t> inputs_;
};

}  // namespace peer
