// Converts an index that is known at run time into a config that is a constant.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "origami/bounded_list.hpp"

namespace origami::inline ORIGAMI_ABI {

/// What a dispatch passes to its callback: `chosen.value` is a constant config.
template <auto Config>
struct chosen_t {
  static constexpr auto value = Config;
};

namespace detail {

template <auto Config, class Launch>
constexpr decltype(auto) launch_with(Launch& launch) {
  return launch(chosen_t<Config>{});
}

}  // namespace detail

/// Calls `launch(chosen)` with `Kernels[index]`, and returns what it returns: one type for every kernel.
/// `Kernels` is a constant std::array, built-in array or bounded_list_t of configs.
template <bounded_list_t Kernels, class Launch>
constexpr decltype(auto) dispatch_index(std::size_t index, Launch&& launch) {
  static_assert(!Kernels.empty(), "origami: the list of kernels to dispatch among is empty");
  if (index >= Kernels.size())
    detail::throw_error("index ", index, " is outside a list of ", Kernels.size(), " kernels");
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) -> decltype(auto) {
    using launch_t = std::remove_reference_t<Launch>;
    constexpr std::array table{&detail::launch_with<Kernels.items[Index], launch_t>...};
    return table[index](launch);
  }(std::make_index_sequence<Kernels.size()>());
}

}  // namespace origami::inline ORIGAMI_ABI
