// The kernel's primitives on NVIDIA: cp.async, ldmatrix and mma.sync.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "layout.hpp"
#include "origami/hardware.hpp"

#define GPU(name) cuda##name
#define GEMM_LAUNCH_BOUNDS(threads, occupancy) __launch_bounds__(threads, occupancy)

namespace gemm {

inline constexpr const origami::hardware_t& reference_gpu = origami::gpus::h200;

struct platform_t {
  static constexpr int wave_size = 32;
  static constexpr int fragment_parts = 2;
  using accumulator_t = float[8];

  struct fragment_t {
    chunk_t parts[fragment_parts];
  };

  struct copy_t {
    __device__ void start(chunk_t* to, const chunk_t* from, std::ptrdiff_t offset, bool is_inside) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(get_lds_address(to)), "l"(from + offset),
                   "r"(is_inside ? 16 : 0));
    }
    __device__ void finish(chunk_t* /*to*/) {}
  };

  __device__ static unsigned get_thread_id() { return threadIdx.x; }
  __device__ static int get_workgroup_id() { return static_cast<int>(blockIdx.x); }
  __device__ static void commit_copies() { asm volatile("cp.async.commit_group;"); }

  template <int Pending>
  __device__ static void await_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
    __syncthreads();
  }

  /// Static shared memory is limited to 48 KiB, so the launch supplies it.
  template <std::size_t Chunks>
  __device__ static chunk_t* get_lds() {
    extern __shared__ chunk_t chunks[];
    return chunks;
  }

  /// PTX's operand A is our B: its results are then contiguous along m.
  __device__ static coordinate_t get_input_coordinate(bool is_a, int lane, int part) {
    return is_a ? coordinate_t{lane % 8 + lane / 16 * 8, 2 * part + lane / 8 % 2}
                : coordinate_t{lane % 16, 2 * part + lane / 16};
  }

  __device__ static coordinate_t get_output_coordinate(int lane, int output) {
    return {output / 4 * 8 + lane % 4 * 2 + output % 2, lane / 4 + output / 2 % 2 * 8};
  }

  __device__ static chunk_t read_lds(const chunk_t* from) {
    chunk_t chunk;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(chunk.words[0]), "=r"(chunk.words[1]), "=r"(chunk.words[2]), "=r"(chunk.words[3])
                 : "r"(get_lds_address(from)));
    return chunk;
  }

  __device__ static void multiply_add(const fragment_t& a, const fragment_t& b, accumulator_t& sum) {
#pragma unroll
    for (int part = 0; part < fragment_parts; ++part) {
      mma(b.parts[part].words, a.parts[part].words, sum);
      mma(b.parts[part].words, a.parts[part].words + 2, sum + 4);
    }
  }

  template <class Kernel>
  static cudaError_t launch(Kernel kernel, const origami::config_t& config, const origami::hardware_t& /*gpu*/,
                            const arguments_t& arguments) {
    const std::size_t bytes = count_lds_chunks(config) * sizeof(chunk_t);
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes));
    kernel<<<count_workgroups(config, arguments), static_cast<unsigned>(config.waves * wave_size), bytes>>>(arguments);
    return cudaGetLastError();
  }

  static origami::hardware_t query_gpu() {
    cudaDeviceProp device{};
    if (const cudaError_t status = cudaGetDeviceProperties(&device, 0); status != cudaSuccess) {
      throw std::runtime_error(std::string("CUDA cannot query device 0: ") + cudaGetErrorString(status));
    }
    return origami::hardware_from_report({.target = "sm_" + std::to_string(10 * device.major + device.minor),
                                          .product = device.name,
                                          .processors = static_cast<std::size_t>(device.multiProcessorCount)});
  }

 private:
  __device__ static unsigned get_lds_address(const chunk_t* chunk) {
    return static_cast<unsigned>(__cvta_generic_to_shared(chunk));
  }

  __device__ static void mma(const std::uint32_t* left, const std::uint32_t* right, float* sum) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
  }
};

}  // namespace gemm
