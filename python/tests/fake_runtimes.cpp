// A fake of HIP, behind its real header, and of CUDA's driver. Environment variables describe device 0.
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <map>

namespace {
int read_setting(const char* name) { return static_cast<int>(std::strtol(std::getenv(name), nullptr, 10)); }
}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names are HIP's to change.
extern "C" {

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  if (device != 0 || std::getenv("FAKE_TARGET") == nullptr) return hipErrorInvalidDevice;
  *properties = {};
  std::strncpy(properties->name, "AMD Instinct MI325X", sizeof(properties->name) - 1);
  std::strncpy(properties->gcnArchName, std::getenv("FAKE_TARGET"), sizeof(properties->gcnArchName) - 1);
  properties->multiProcessorCount = read_setting("FAKE_PROCESSORS");
  properties->maxThreadsPerMultiProcessor = 2048;
  properties->clockRate = 3'000'000;
  properties->l2CacheSize = 3 << 20;
  properties->sharedMemPerBlock = 60'000;
  return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int* version) {
  *version = read_setting("FAKE_ROCM") * 10'000'000;
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int /*device*/) {
  // A real runtime would keep this failure for the next caller who asks for the last error.
  if (static_cast<int>(attribute) != 10018 || read_setting("FAKE_ROCM") < 7) std::abort();
  *value = 4;
  return hipSuccess;
}

const char* hipGetErrorString(hipError_t /*status*/) { return "invalid device ordinal"; }

int cuInit(unsigned /*flags*/) { return 0; }

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return ordinal == 0 ? 0 : 101;
}

int cuDeviceGetName(char* name, int length, int /*device*/) {
  std::strncpy(name, "NVIDIA H100 80GB HBM3", static_cast<std::size_t>(length));
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  const std::map<int, int> h100{{13, 1'980'000}, {16, 132}, {38, 50 << 20}, {39, 2048},
                                {75, 9},         {76, 0},   {97, 232'448}};
  *value = h100.at(attribute);
  return 0;
}

int cuGetErrorString(int /*status*/, const char** text) {
  *text = "no such card";
  return 0;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
