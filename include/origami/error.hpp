// The one way in which the library rejects bad input.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

#include "origami/version.hpp"

#if defined(__HIP__) || defined(__CUDACC__)
#define ORIGAMI_HOST_DEVICE __attribute__((host, device))
#else
#define ORIGAMI_HOST_DEVICE
#endif

#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define ORIGAMI_DEVICE_PASS 1
#else
#define ORIGAMI_DEVICE_PASS 0
#endif

// For a table that the model reads at run time. nvcc silently drops device code that reads a constant of the host.
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#define ORIGAMI_TABLE __device__ constexpr
#else
#define ORIGAMI_TABLE inline constexpr
#endif

namespace origami::inline ORIGAMI_ABI {

/// What the library throws for bad input.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

inline constexpr std::string_view error_prefix = "origami: ";

/// The message without error_prefix, for a caller that embeds it in another.
inline std::string get_error_message(const std::exception& failure) {
  const std::string_view message = failure.what();
  return std::string(message.substr(message.starts_with(error_prefix) ? error_prefix.size() : 0));
}

template <class Part>
void append_part(std::string& message, const Part& part) {
  if constexpr (requires { message.append(part); }) {
    message.append(part);
  } else {
    message.append(std::to_string(part));
  }
}

/// Throws the parts (text and numbers) as one message; aborts without exceptions, and traps on a GPU.
/// Not constexpr on purpose: in a constant expression it stops the build, and the compiler quotes the calling line.
template <class... Parts>
// NOLINTNEXTLINE(performance-unnecessary-value-param): by value, text of every length shares one instance.
[[noreturn, gnu::cold, gnu::noinline]] ORIGAMI_HOST_DEVICE void throw_error([[maybe_unused]] Parts... parts) {
#ifdef __CUDA_ARCH__
  __trap();
  __builtin_unreachable();
#elif ORIGAMI_DEVICE_PASS
  __builtin_trap();
#else
  std::string message(error_prefix);
  (append_part(message, parts), ...);
#ifdef __cpp_exceptions
  throw error(message);
#else
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
#endif
#endif
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
