// Inputs whose product is exact in FP32, and the check of a product.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "layout.hpp"

namespace gemm {

/// A matrix of integers from -2 to 2, with k contiguous.
class matrix_t {
 public:
  matrix_t(std::size_t elements, unsigned seed) : values_(elements), chunks_(elements / chunk_elements) {
    constexpr std::uint32_t fp16_bits[] = {0xC000, 0xBC00, 0, 0x3C00, 0x4000};
    std::minstd_rand random(seed);
    for (std::size_t index = 0; index < elements; ++index) {
      const auto value_index = random() % 5;
      values_[index] = static_cast<float>(value_index) - 2;
      chunks_[index / chunk_elements].words[index / 2 % 4] |= fp16_bits[value_index] << (index % 2 * 16);
    }
  }

  [[nodiscard]] const std::vector<float>& values() const { return values_; }
  [[nodiscard]] const std::vector<chunk_t>& chunks() const { return chunks_; }

 private:
  std::vector<float> values_;
  std::vector<chunk_t> chunks_;
};

/// Freivalds' check: D x = A (B x) for a random x, which takes no more time than reading the matrices.
inline bool is_product(const origami::dim3_t& size, const matrix_t& a, const matrix_t& b, const std::vector<float>& d) {
  std::minstd_rand random(3);
  std::vector<double> b_x(size.k);
  std::vector<double> d_x(size.m);
  for (std::size_t column = 0; column < size.n; ++column) {
    const auto x = static_cast<double>(random() % 65536 + 1);
    for (std::size_t index = 0; index < size.k; ++index) b_x[index] += x * b.values()[column * size.k + index];
    for (std::size_t row = 0; row < size.m; ++row) d_x[row] += x * d[column * size.m + row];
  }
  for (std::size_t row = 0; row < size.m; ++row) {
    if (d_x[row] != std::inner_product(b_x.begin(), b_x.end(), &a.values()[row * size.k], 0.0)) return false;
  }
  return true;
}

}  // namespace gemm
