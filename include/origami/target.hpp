// The GPU that a compiler target represents, so that the passes of a HIP or CUDA build select the same kernel.
#pragma once

#include <string_view>

#include "origami/hardware/lookup.hpp"
#include "origami/ops/gemm/config.hpp"

namespace origami::inline ORIGAMI_ABI {

/// The largest product of `target`, such as "gfx942" or "gfx942:sramecc+:xnack-".
constexpr hardware_t target_gpu(std::string_view target) { return *detail::require_product({target}).product.gpu; }

/// What compiled_gpu() was in the pass that built the code for `device`. A host that launches a kernel selected there
/// must select on this: `device` itself may have fewer CUs, and then another winner.
constexpr hardware_t target_gpu(const hardware_t& device) { return target_gpu(device.isa.target.view()); }

#if defined(__HIP__) || defined(__CUDACC__)

namespace detail {

#if defined(__HIP_DEVICE_COMPILE__) && defined(__amdgcn_processor__)
inline constexpr std::string_view pass_target = __amdgcn_processor__;
#elif defined(__HIP__)
inline constexpr std::string_view pass_target = "gfx1250";
#elif defined(__CUDA_ARCH__)
// __CUDA_ARCH__ is ten times the target's number, so its last digit is dropped.
#define ORIGAMI_STRINGIFY(text) #text
#define ORIGAMI_CUDA_TARGET(arch) \
  std::string_view("sm_" ORIGAMI_STRINGIFY(arch), sizeof("sm_" ORIGAMI_STRINGIFY(arch)) - 2)
inline constexpr std::string_view pass_target = ORIGAMI_CUDA_TARGET(__CUDA_ARCH__);
#undef ORIGAMI_CUDA_TARGET
#undef ORIGAMI_STRINGIFY
#else
inline constexpr std::string_view pass_target = "sm_90";
#endif

/// A template, so that a target without a table fails only where it is used.
template <const std::string_view& Target>
inline constexpr hardware_t pass_gpu = target_gpu(Target);

}  // namespace detail

/// The GPU of the current device pass, for use inside kernels. The host pass parses kernels too but discards them, so
/// it gets the vendor's GPU with the most LDS. A kernel's template arguments must not depend on it: they are part of
/// its name.
template <const std::string_view& Target = detail::pass_target>
__attribute__((device)) constexpr hardware_t compiled_gpu() {
  return detail::pass_gpu<Target>;
}

#endif

}  // namespace origami::inline ORIGAMI_ABI

#ifdef __NVCC__
// The host stub that nvcc writes for `kernel<config>` spells config_t by its mangled name, which it does not declare.
#define ORIGAMI_JOIN(prefix, name, suffix) prefix##name##suffix
#define ORIGAMI_MANGLED_CONFIG(abi) ORIGAMI_JOIN(_ZN7origami4, abi, 8config_tE)
using ORIGAMI_MANGLED_CONFIG(ORIGAMI_ABI) = origami::config_t;
#undef ORIGAMI_MANGLED_CONFIG
#undef ORIGAMI_JOIN
#endif
