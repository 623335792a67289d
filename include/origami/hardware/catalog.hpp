// Every shipped GPU.
#pragma once

#include <array>
#include <cstddef>

#include "origami/hardware/ada.hpp"
#include "origami/hardware/ampere.hpp"
#include "origami/hardware/blackwell.hpp"
#include "origami/hardware/cdna1.hpp"
#include "origami/hardware/cdna2.hpp"
#include "origami/hardware/cdna3.hpp"
#include "origami/hardware/cdna4.hpp"
#include "origami/hardware/cdna5.hpp"
#include "origami/hardware/hopper.hpp"
#include "origami/hardware/rdna3.hpp"
#include "origami/hardware/rdna4.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

template <std::size_t... Sizes>
constexpr auto concatenate_products(const std::array<product_t, Sizes>&... lists) {
  std::array<product_t, (Sizes + ...)> all{};
  std::size_t count = 0;
  const auto append = [&](const auto& list) {
    for (const product_t& product : list) all[count++] = product;
  };
  (append(lists), ...);
  return all;
}

/// The first product of a target is its default: the one with the most CUs, and of those the most common.
inline constexpr auto all_products =
    concatenate_products(cdna1_products, cdna2_products, cdna3_products, cdna4_products, cdna5_products, rdna3_products,
                         rdna4_products, ampere_products, ada_products, hopper_products, blackwell_products);

/// Iterates over the constants by reference: copying them into one array would add to every compilation.
struct product_range_t {
  struct iterator {
    using value_type = hardware_t;
    using difference_type = std::ptrdiff_t;

    std::size_t index = 0;

    constexpr const hardware_t& operator*() const { return *all_products[index].gpu; }
    constexpr const hardware_t* operator->() const { return all_products[index].gpu; }
    constexpr iterator& operator++() {
      ++index;
      return *this;
    }
    constexpr iterator operator++(int) { return {index++}; }
    constexpr bool operator==(const iterator&) const = default;
  };

  static constexpr iterator begin() { return {0}; }
  static constexpr iterator end() { return {size()}; }
  static constexpr std::size_t size() { return all_products.size(); }
  constexpr const hardware_t& operator[](std::size_t index) const { return *all_products[index].gpu; }
};

}  // namespace detail

namespace gpus {
/// A range of every shipped product: `for (const hardware_t& gpu : gpus::all)`.
inline constexpr detail::product_range_t all{};
}  // namespace gpus

}  // namespace origami::inline ORIGAMI_ABI
