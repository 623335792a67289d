// The device query: the only header that touches HIP. ORIGAMI_NO_HIP keeps HIP's headers out of a translation unit.
#pragma once

#include <cstddef>
#include <optional>

#include "origami/hardware/report.hpp"

#if defined(ORIGAMI_NO_HIP) || defined(__HIP_PLATFORM_NVIDIA__) || !__has_include(<hip/hip_runtime_api.h>)
#define ORIGAMI_HAS_HIP 0
#elif defined(__HIP_PLATFORM_AMD__) || defined(__HIP__)
#define ORIGAMI_HAS_HIP 1
#include <hip/hip_runtime_api.h>
#elif defined(__CUDACC__) || __has_include(<cuda_runtime_api.h>)
// HIP was not requested, and its types would conflict with CUDA's.
#define ORIGAMI_HAS_HIP 0
#else
// HIP's header requires a platform macro. Other libraries read it too, so it is undefined again.
#define ORIGAMI_HAS_HIP 1
#define __HIP_PLATFORM_AMD__  // NOLINT(*-reserved-identifier, *-identifier-naming)
#include <hip/hip_runtime_api.h>
#undef __HIP_PLATFORM_AMD__
#endif

namespace origami::inline ORIGAMI_ABI {
namespace detail {

#if ORIGAMI_HAS_HIP
struct hip_runtime_t {
  /// A template, so that the symbol names the layout: ROCm 6 changed it, and a process may hold code built for both.
  template <class Properties = hipDeviceProp_t>
  static Properties get_properties(int device) {
    Properties properties{};
    if (const hipError_t status = hipGetDeviceProperties(&properties, device); status != hipSuccess) {
      throw_error("HIP cannot query device ", device, " (", hipGetErrorString(status),
                  "); without a GPU, take one from origami::gpus");
    }
    return properties;
  }

  /// 0 if the runtime does not report it.
  static std::size_t count_xcds([[maybe_unused]] int device) {
#if HIP_VERSION_MAJOR >= 7
    int xcds = 0;
    if (hipDeviceGetAttribute(&xcds, hipDeviceAttributeNumberOfXccs, device) == hipSuccess) {
      return zero_if_negative(xcds);
    }
#endif
    return 0;
  }
};
#endif

/// `Runtime`, after a check that it is defined.
template <class Runtime>
struct required_runtime_t {
  static_assert(
      requires { sizeof(Runtime); },
      "origami: the device query needs HIP. Put <hip/hip_runtime_api.h> on the include path, define "
      "__HIP_PLATFORM_AMD__ and not ORIGAMI_NO_HIP, and link amdhip64; or take a GPU from origami::gpus");
  using type = Runtime;
};

}  // namespace detail

template <class Runtime>
hardware_t hardware_t::get_hardware_for_device(int device) {
  return get_hardware_for_device(device, detail::required_runtime_t<Runtime>::type::get_properties(device));
}

template <detail::device_properties Properties, class Runtime>
hardware_t hardware_t::get_hardware_for_device(int device, const Properties& properties, std::optional<int> chip_id) {
  return get_hardware_for_properties(properties, detail::required_runtime_t<Runtime>::type::count_xcds(device),
                                     chip_id);
}

}  // namespace origami::inline ORIGAMI_ABI
