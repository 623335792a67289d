// Any range of configs, as the array that selection works on.
#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

#include "origami/model/limits.hpp"

namespace origami::inline ORIGAMI_ABI {

template <class Range, class Config>
concept convertible_range = requires(Range& range) {
  { *std::ranges::begin(range) } -> std::convertible_to<const Config&>;
  std::ranges::end(range);
};

namespace detail {

template <class Operation>
using config_span_t = std::span<const typename Operation::config_type>;

constexpr void check_config_count(std::size_t count) {
  if (count == 0) throw_error("the list of configs is empty");
  if (count > max_candidates) throw_error("the list has ", count, " configs, over the limit of ", max_candidates);
}

template <class Config, convertible_range<Config> Range>
constexpr std::vector<Config> to_vector(Range&& range) {
  std::vector<Config> copy;
  if constexpr (requires { std::ranges::size(range); }) copy.reserve(std::ranges::size(range));
  for (const Config& config : range) copy.push_back(config);
  return copy;
}

/// A view of a range that is contiguous already, and a copy of any other.
template <class Config, convertible_range<Config> Range>
constexpr auto to_contiguous(Range&& range) {
  if constexpr (std::convertible_to<Range&, std::span<const Config>>) {
    return std::span<const Config>(range);
  } else {
    return to_vector<Config>(range);
  }
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
