// Matrices on the device, for the example's two programs.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernel.hpp"
#include "operands.hpp"

namespace gemm {

inline void check_status(GPU(Error_t) status) {
  if (status != GPU(Success)) throw std::runtime_error(GPU(GetErrorString)(status));
}

inline std::string format_size(const origami::dim3_t& size) {
  return std::to_string(size.m) + "x" + std::to_string(size.n) + "x" + std::to_string(size.k);
}

template <class Element>
std::shared_ptr<Element> allocate(std::size_t count) {
  void* memory = nullptr;
  check_status(GPU(Malloc)(&memory, count * sizeof(Element)));
  return {static_cast<Element*>(memory), GPU(Free)};
}

/// Operands for any GEMM whose matrices have at most `elements` each.
class benchmark_buffers_t {
 public:
  explicit benchmark_buffers_t(std::size_t elements)
      : a_(elements, 1), b_(elements, 2), device_a_(upload(a_)), device_b_(upload(b_)), d_(allocate<float>(elements)) {}

  [[nodiscard]] arguments_t make_arguments(const origami::dim3_t& size) const {
    return {device_a_.get(),          device_b_.get(),          d_.get(),
            static_cast<int>(size.m), static_cast<int>(size.n), static_cast<int>(size.k)};
  }

  /// Throws unless `launch(arguments)` leaves the product in D.
  template <class Launch>
  void check_product(const origami::dim3_t& size, Launch launch) const {
    constexpr int nan_byte = 0xFF;
    std::vector<float> d(size.mn());
    check_status(GPU(Memset)(d_.get(), nan_byte, d.size() * sizeof(float)));
    launch(make_arguments(size));
    check_status(GPU(Memcpy)(d.data(), d_.get(), d.size() * sizeof(float), GPU(MemcpyDeviceToHost)));
    if (!is_product(size, a_, b_, d))
      throw std::runtime_error("the product of size " + format_size(size) + " is wrong");
  }

 private:
  static std::shared_ptr<chunk_t> upload(const matrix_t& matrix) {
    const std::vector<chunk_t>& chunks = matrix.chunks();
    auto copy = allocate<chunk_t>(chunks.size());
    check_status(GPU(Memcpy)(copy.get(), chunks.data(), chunks.size() * sizeof(chunk_t), GPU(MemcpyHostToDevice)));
    return copy;
  }

  matrix_t a_;
  matrix_t b_;
  std::shared_ptr<chunk_t> device_a_;
  std::shared_ptr<chunk_t> device_b_;
  std::shared_ptr<float> d_;
};

}  // namespace gemm
