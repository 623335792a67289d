// A list whose length is found in a constant expression, and that can outlive it.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>

#include "origami/error.hpp"

namespace origami::inline ORIGAMI_ABI {

/// Up to `Capacity` items, held by value. The members are public so that a list can be a template argument.
template <class Item, std::size_t Capacity>
struct bounded_list_t {
  using value_type = Item;

  Item items[Capacity]{};  // Each call into a std::array would count against the compiler's constexpr limit.
  std::size_t count = 0;

  constexpr bounded_list_t() = default;
  constexpr bounded_list_t(std::initializer_list<Item> listed) {
    for (const Item& item : listed) push_back(item);
  }

  // NOLINTBEGIN(*-explicit-constructor): an array serves wherever a list is asked for.
  constexpr bounded_list_t(const Item (&listed)[Capacity]) {
    for (const Item& item : listed) push_back(item);
  }
  constexpr bounded_list_t(const std::array<Item, Capacity>& listed) {
    for (const Item& item : listed) push_back(item);
  }
  // NOLINTEND(*-explicit-constructor)

  constexpr void push_back(const Item& item) {
    if (count == Capacity)
      detail::throw_error("a list is full at ", Capacity, " items: narrow it, or raise its Capacity");
    items[count++] = item;
  }

  [[nodiscard]] constexpr const Item* data() const { return items; }
  [[nodiscard]] constexpr const Item* begin() const { return items; }
  [[nodiscard]] constexpr const Item* end() const { return items + count; }
  [[nodiscard]] constexpr std::size_t size() const { return count; }
  [[nodiscard]] constexpr bool empty() const { return count == 0; }

  constexpr const Item& operator[](std::size_t index) const {
    if (index >= count) detail::throw_error("index ", index, " is outside a list of ", count, " items");
    return items[index];
  }
};

}  // namespace origami::inline ORIGAMI_ABI
