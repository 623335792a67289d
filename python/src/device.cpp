// The device query. HIP and CUDA are found when it is called, so the package builds and imports without either.
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "bindings.hpp"
#include "origami/hardware.hpp"

namespace origami::python {
namespace {

using detail::throw_error;

/// A shared library, which stays loaded: GPU runtimes cannot be unloaded safely.
class runtime_t {
 public:
  /// Prefers a copy that the process has loaded, such as PyTorch's own: a second one would conflict with it.
  explicit runtime_t(const std::vector<std::string>& names) {
    for (const int flags : {RTLD_LAZY | RTLD_NOLOAD, RTLD_LAZY}) {
      for (const std::string& name : names) {
        handle_ = dlopen(name.c_str(), flags);
        if (handle_ != nullptr) return;
      }
    }
    throw_error(names.front(), " cannot be loaded");
  }

  [[nodiscard]] bool has(const char* function) const { return dlsym(handle_, function) != nullptr; }

  template <class Result = int, class... Arguments>
  Result call(const char* function, Arguments... arguments) const {
    if (!has(function)) throw_error("the GPU runtime lacks ", function);
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(handle_, function))(arguments...);
  }

 private:
  void* handle_ = nullptr;
};

/// Where hipDeviceProp_t keeps its fields, in bytes. Each of HIP's two entry points has a layout that never changes.
struct hip_layout_t {
  const char* function;
  std::size_t target, processors, threads_per_processor, lds_bytes, l2_bytes, clock_khz;
};
constexpr hip_layout_t rocm_6_layout{"hipGetDevicePropertiesR0600", 1160, 388, 624, 296, 616, 348};
constexpr hip_layout_t rocm_5_layout{"hipGetDeviceProperties", 396, 336, 344, 264, 340, 308};

std::size_t query_hip_xcds(const runtime_t& hip, int device) {
  constexpr int rocm_7 = 70'000'000;
  constexpr int number_of_xccs = 10018;
  // An older runtime would keep the failure as its last error, for PyTorch to find after its next launch.
  int version = 0;
  if (hip.call("hipRuntimeGetVersion", &version) != 0 || version < rocm_7) return 0;
  int xcds = 0;
  return hip.call("hipDeviceGetAttribute", &xcds, number_of_xccs, device) == 0 ? detail::zero_if_negative(xcds) : 0;
}

hardware_t query_hip_device(int device) {
  const char* rocm = std::getenv("ROCM_PATH");
  const runtime_t hip({"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                       std::string(rocm != nullptr ? rocm : "/opt/rocm") + "/lib/libamdhip64.so"});
  const hip_layout_t& layout = hip.has(rocm_6_layout.function) ? rocm_6_layout : rocm_5_layout;
  alignas(std::max_align_t) std::array<char, 2048> properties{};
  if (const int status = hip.call(layout.function, properties.data(), device); status != 0) {
    throw_error("HIP reports '", hip.call<const char*>("hipGetErrorString", status), "'");
  }
  const auto read_number = [&]<class Number>(std::size_t offset, Number number) {
    std::memcpy(&number, &properties[offset], sizeof(number));
    return number > 0 ? static_cast<std::size_t>(number) : 0;
  };
  return hardware_from_report({.target = &properties[layout.target],
                               .product = properties.data(),
                               .processors = read_number(layout.processors, 0),
                               .threads_per_processor = read_number(layout.threads_per_processor, 0),
                               .lds_bytes = read_number(layout.lds_bytes, std::size_t{}),
                               .l2_bytes = read_number(layout.l2_bytes, 0),
                               .clock_khz = read_number(layout.clock_khz, 0),
                               .xcds = query_hip_xcds(hip, device)});
}

/// The values of CUdevice_attribute.
enum class cuda_attribute_t : int {
  clock_khz = 13,
  processors = 16,
  memory_clock_khz = 36,
  memory_bus_bits = 37,
  l2_bytes = 38,
  threads_per_processor = 39,
  major_version = 75,
  minor_version = 76,
  opt_in_shared_bytes = 97
};

hardware_t query_cuda_device(int ordinal) {
  const runtime_t cuda({"libcuda.so.1"});
  const auto call = [&](const char* function, auto... arguments) {
    const int status = cuda.call(function, arguments...);
    if (status == 0) return;
    const char* cause = nullptr;
    cuda.call("cuGetErrorString", status, &cause);
    throw_error("CUDA reports '", cause != nullptr ? cause : "unknown error", "'");
  };
  int device = 0;
  std::array<char, 256> product{};
  call("cuInit", 0U);
  call("cuDeviceGet", &device, ordinal);
  call("cuDeviceGetName", product.data(), static_cast<int>(product.size()) - 1, device);
  const auto get_attribute = [&](cuda_attribute_t attribute) {
    int value = 0;
    call("cuDeviceGetAttribute", &value, static_cast<int>(attribute), device);
    return detail::zero_if_negative(value);
  };
  using enum cuda_attribute_t;
  const std::string target =
      "sm_" + std::to_string(get_attribute(major_version)) + std::to_string(get_attribute(minor_version));
  device_report_t report{.target = target,
                         .product = product.data(),
                         .processors = get_attribute(processors),
                         .threads_per_processor = get_attribute(threads_per_processor),
                         .lds_bytes = get_attribute(opt_in_shared_bytes),
                         .l2_bytes = get_attribute(l2_bytes),
                         .clock_khz = get_attribute(clock_khz)};
  const hardware_t gpu = hardware_from_report(report);
  if (get_device_name(gpu) == report.product) return gpu;
  // The table does not have this exact product, whose memory may differ.
  report.memory_clock_khz = get_attribute(memory_clock_khz);
  report.memory_bus_bits = get_attribute(memory_bus_bits);
  return hardware_from_report(report);
}

/// Whether PyTorch is loaded and built for CUDA. Its device numbers then mean NVIDIA cards, even beside an AMD one.
bool is_torch_built_for_cuda() {
  const nb::object version = nb::module_::import_("sys").attr("modules").attr("get")("torch.version");
  return !nb::getattr(version, "cuda", nb::none()).is_none();
}

hardware_t query_device(int device) {
  const auto queries = is_torch_built_for_cuda() ? std::array{query_cuda_device, query_hip_device}
                                                 : std::array{query_hip_device, query_cuda_device};
  std::string causes;
  for (const auto query : queries) {
    try {
      const hardware_t gpu = query(device);
      if (const std::string note = gpu.describe_assumptions(); !note.empty()) {
        warn(std::string(gpu.name.view()) + ": " + note);
      }
      return gpu;
    } catch (const error& failure) {
      causes.append(causes.empty() ? "" : "; ").append(detail::get_error_message(failure));
    }
  }
  throw_error("device ", device, " is no GPU that HIP or CUDA can describe (", causes,
              "); without one, take a GPU from origami.gpus");
}

}  // namespace

void bind_device(nb::module_& module) {
  module.def("get_hardware_for_device", query_device, "device_id"_a = 0,
             "The GPU that HIP, or else CUDA, gives that number. RuntimeError, with the cause, if there is none.");
}

}  // namespace origami::python
