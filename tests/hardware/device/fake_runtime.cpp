#include "fake_runtime.hpp"

#include <cstddef>
#include <string_view>

namespace {
fake_gpu_t installed;
}

void install(const fake_gpu_t& gpu) { installed = gpu; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names are HIP's to change.

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  if (device != 0) return hipErrorInvalidDevice;
  *properties = {};
  std::string_view(installed.name).copy(properties->name, sizeof(properties->name));
  std::string_view(installed.target).copy(properties->gcnArchName, sizeof(properties->gcnArchName));
  properties->multiProcessorCount = installed.processors;
  properties->maxThreadsPerMultiProcessor = installed.threads_per_processor;
  properties->clockRate = installed.clock_mhz * 1000;
  properties->l2CacheSize = installed.l2_mib * 1024 * 1024;
  properties->sharedMemPerBlock = static_cast<std::size_t>(installed.lds_kib) * 1024;
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  constexpr int number_of_xccs = 10018;
  if (device != 0) return hipErrorInvalidDevice;
  if (attribute != number_of_xccs || installed.xcds == 0) return hipErrorInvalidValue;
  *value = installed.xcds;
  return hipSuccess;
}

const char* hipGetErrorString(hipError_t status) {
  return status == hipErrorInvalidDevice ? "invalid device ordinal" : "unknown error";
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
