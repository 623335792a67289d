// Stands in for libamdhip64, behind HIP's real headers.
#pragma once

#include <hip/hip_runtime_api.h>

// Lets older headers take the path of ROCm 7, which differs by one attribute.
#if defined(POSE_AS_ROCM_7) && HIP_VERSION_MAJOR < 7
#undef HIP_VERSION_MAJOR
#define HIP_VERSION_MAJOR 7
constexpr auto hipDeviceAttributeNumberOfXccs = static_cast<hipDeviceAttribute_t>(10018);
#endif

/// What the runtime answers. The defaults are those of an MI300X.
struct fake_gpu_t {
  const char* name = "AMD Instinct MI300X";
  const char* target = "gfx942:sramecc+:xnack-";
  int processors = 304;
  int xcds = 8;  ///< 0 if the runtime does not know the attribute.
  int clock_mhz = 2100;
  int l2_mib = 4;
  int lds_kib = 64;
  int threads_per_processor = 2048;
};

/// Makes `gpu` device 0, the only one.
void install(const fake_gpu_t& gpu);
