// The kernel's primitives on AMD: MFMA on CDNA 3 and 4, WMMA on RDNA 3 and 4 and on gfx1250.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>

#include "layout.hpp"
#include "origami/hardware.hpp"

#define GPU(name) hip##name
#define GEMM_LAUNCH_BOUNDS(threads, occupancy) __launch_bounds__(threads)

namespace gemm {

/// No target has less LDS.
inline constexpr const origami::hardware_t& reference_gpu = origami::gpus::mi300x;

struct platform_t {
#if defined(__GFX9__)
  static constexpr int wave_size = 64;
  static constexpr int fragment_parts = 1;
#elif defined(__GFX11__)
  static constexpr int wave_size = 32;
  static constexpr int fragment_parts = 4;  // Both halves of a wave hold the whole fragment.
#else
  static constexpr int wave_size = 32;
  static constexpr int fragment_parts = 2;
#endif
  static constexpr int lane_outputs = fragment_rows * fragment_rows / wave_size;
  using accumulator_t = float __attribute__((ext_vector_type(lane_outputs)));

  struct fragment_t {
    chunk_t parts[fragment_parts];
  };

  /// Loads pass through registers, which hold them while the previous step is multiplied.
  struct copy_t {
    using words_t = std::uint32_t __attribute__((ext_vector_type(4), may_alias));
    words_t words;

    __device__ void start(chunk_t* /*to*/, const chunk_t* from, std::ptrdiff_t offset, bool is_inside) {
      static const chunk_t zeros{};  // A branch around each load would make the compiler spill.
      words = *reinterpret_cast<const words_t*>(is_inside ? from + offset : &zeros);
    }
    __device__ void finish(chunk_t* to) const { *reinterpret_cast<words_t*>(to) = words; }
  };

  __device__ static unsigned get_thread_id() { return __builtin_amdgcn_workitem_id_x(); }
  __device__ static int get_workgroup_id() { return static_cast<int>(__builtin_amdgcn_workgroup_id_x()); }
  __device__ static void commit_copies() {}

  template <int Pending>
  __device__ static void await_copies() {
    __syncthreads();
  }

  template <std::size_t Chunks>
  __device__ static chunk_t* get_lds() {
    __shared__ chunk_t chunks[Chunks];
    return chunks;
  }

  /// Any assignment of k to lanes gives the same sum, provided that A and B use the same one.
  __device__ static coordinate_t get_input_coordinate(bool /*is_a*/, int lane, int part) {
    return {lane % fragment_rows, (lane / fragment_rows * fragment_parts + part) % fragment_chunks};
  }

  __device__ static coordinate_t get_output_coordinate(int lane, int output) {
#ifdef __GFX11__
    return {2 * output + lane / fragment_rows, lane % fragment_rows};
#else
    return {lane / fragment_rows * lane_outputs + output, lane % fragment_rows};
#endif
  }

  __device__ static chunk_t read_lds(const chunk_t* from) { return *from; }

  __device__ static void multiply_add([[maybe_unused]] const fragment_t& a, [[maybe_unused]] const fragment_t& b,
                                      [[maybe_unused]] accumulator_t& sum) {
#if defined(__gfx950__)
    sum = __builtin_amdgcn_mfma_f32_16x16x32_f16(extract_slice<8>(a, 0), extract_slice<8>(b, 0), sum, 0, 0, 0);
#elif defined(__GFX9__)
    for (int index : {0, 1})
      sum = __builtin_amdgcn_mfma_f32_16x16x16f16(extract_slice<4>(a, index), extract_slice<4>(b, index), sum, 0, 0, 0);
#elif defined(__GFX11__)
    for (int index : {0, 1})
      sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(extract_slice<16>(a, index), extract_slice<16>(b, index), sum);
#elif defined(__gfx1250__)
    sum = __builtin_amdgcn_wmma_f32_16x16x32_f16(false, extract_slice<16>(a, 0), false, extract_slice<16>(b, 0), 0, sum,
                                                 false, false);
#elif defined(__GFX12__)
    for (int index : {0, 1})
      sum =
          __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(extract_slice<8>(a, index), extract_slice<8>(b, index), sum);
#elif defined(__HIP_DEVICE_COMPILE__)
#error "the example has no matrix instruction for this target"
#endif
  }

  template <class Kernel>
  static hipError_t launch(Kernel kernel, const origami::config_t& config, const origami::hardware_t& gpu,
                           const arguments_t& arguments) {
    kernel<<<count_workgroups(config, arguments), static_cast<unsigned>(config.waves * gpu.isa.wave_size)>>>(arguments);
    return hipGetLastError();
  }

  static origami::hardware_t query_gpu() { return origami::hardware_t::get_hardware_for_device(0); }

 private:
  template <int Elements>
  using halves_t = _Float16 __attribute__((ext_vector_type(Elements)));

  template <int Elements>
  __device__ static halves_t<Elements> extract_slice(const fragment_t& fragment, int index) {
    struct slices_t {
      halves_t<Elements> each[fragment_parts * chunk_elements / Elements];
    };
    return __builtin_bit_cast(slices_t, fragment).each[index];
  }
};

}  // namespace gemm
