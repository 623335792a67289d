// Iterates over a list of configs one kernel class at a time, since each class has its own evaluator.
#pragma once

#include <cstdint>

#include "origami/model/operation.hpp"
#include "origami/select/list.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// `while (iterator.next_class()) iterator.for_each_config(visit)` reaches every config once.
template <class Operation>
class class_iterator_t {
 public:
  using config_type = typename Operation::config_type;

  constexpr explicit class_iterator_t(config_span_t<Operation> configs)
      : configs_(configs.data()), size_(static_cast<std::uint32_t>(configs.size())) {
    check_config_count(configs.size());
  }

  ORIGAMI_INLINE bool next_class() {
    if (next_class_index_ == size_) return false;
    first_index_ = next_class_index_;
    class_ = Operation::classify(configs_[first_index_]);
    visited_classes_ |= get_bit(class_);
    next_class_index_ = size_;
    return true;
  }

  /// Calls `visit(index, config)` for each config of the current class. It must be called once for each class.
  template <class Visit>
  ORIGAMI_INLINE void for_each_config(Visit visit) {
    const config_type* config = configs_ + first_index_;
    const auto class_key = get_class_key(*config);
    for (std::uint32_t index = first_index_, size = size_; index < size; ++index, ++config) {
      if (get_class_key(*config) == class_key || is_in_class(index)) [[likely]] {
        visit(index, *config);
      }
    }
  }

  [[nodiscard]] constexpr kernel_class_t get_class() const { return class_; }

 private:
  ORIGAMI_INLINE static auto get_class_key(const config_type& config) {
    if constexpr (requires { Operation::get_class_key(config); }) {
      return Operation::get_class_key(config);
    } else {
      return Operation::classify(config);
    }
  }

  /// Notes the first config of a class that is not visited yet.
  constexpr bool is_in_class(std::uint32_t index) {
    const kernel_class_t kernel_class = Operation::classify(configs_[index]);
    if (next_class_index_ == size_ && (visited_classes_ & get_bit(kernel_class)) == 0) next_class_index_ = index;
    return kernel_class == class_;
  }

  static constexpr std::uint64_t get_bit(kernel_class_t kernel_class) {
    static_assert(2 * family_count <= 64);
    const auto family = static_cast<std::uint32_t>(kernel_class.family);
    if (family >= family_count) throw_error("kernel_class_t::family is ", family, ", outside family_t");
    return std::uint64_t{1} << (2 * family + (kernel_class.is_row_major ? 1 : 0));
  }

  const config_type* configs_;
  std::uint32_t size_;
  std::uint32_t first_index_ = 0;       ///< Of the current class.
  std::uint32_t next_class_index_ = 0;  ///< The first config seen of a class that is not visited yet; size_ if none.
  std::uint64_t visited_classes_ = 0;   ///< A bit for each class.
  kernel_class_t class_;
};

}  // namespace origami::inline ORIGAMI_ABI::detail
