// As many configs as there are lanes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "origami/model/operation.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// For each lane, an index into a list. The lanes from `size` on repeat the first, so that all hold a valid kernel.
template <class Number>
struct index_block_t {
  const std::uint32_t* indices;
  std::size_t size;

  /// The first of `count` indices, which it pads if they do not fill the lanes.
  ORIGAMI_INLINE index_block_t(std::uint32_t* storage, std::size_t count)
      : indices(storage), size(count < lane_count<Number> ? count : lane_count<Number>) {
    for (std::size_t lane = size; lane < lane_count<Number>; ++lane) storage[lane] = storage[0];
  }

  template <class Row>
  [[nodiscard]] ORIGAMI_INLINE row_reader_t<Number, Row> make_reader(const Row* rows) const {
    return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) ORIGAMI_INLINE_LAMBDA {
      return row_reader_t<Number, Row>{{{rows + indices[Lane]...}}};
    }(std::make_index_sequence<lane_count<Number>>());
  }
};

/// Calls `visit(block)` for every full block of the indices that it receives, and in flush() for the rest.
template <class Number, class Visit>
class block_builder_t {
 public:
  // NOLINTNEXTLINE(*-member-init): an index is written before it is read.
  constexpr explicit block_builder_t(Visit visit) : visit_(visit) {}

  ORIGAMI_INLINE void push_back(std::uint32_t index) {
    indices_[size_] = index;
    if (++size_ == lane_count<Number>) flush();
  }

  ORIGAMI_INLINE void flush() {
    if (size_ > 0) visit_(index_block_t<Number>(indices_, std::exchange(size_, 0)));
  }

 private:
  Visit visit_;
  std::uint32_t indices_[lane_count<Number>];
  std::size_t size_ = 0;
};

template <class Number, class Visit>
constexpr block_builder_t<Number, Visit> make_block_builder(Visit visit) {
  return block_builder_t<Number, Visit>(visit);
}

/// The parameters of the block's configs.
template <class Operation, class Number>
constexpr parameters_t<Operation, Number> gather_parameters(const typename Operation::config_type* configs,
                                                            index_block_t<Number> block) {
  return run_vectorized<Number>([configs, block] {
    if constexpr (reads_lanes<Operation>) {
      if (std::is_constant_evaluated()) return Operation::read_parameters(block.make_reader(configs));
      // A store to the result could alias the configs and force them to be read again, so all stores come last.
      return copy_fields(Operation::read_parameters(block.make_reader(configs)));
    } else {
      using row_t = float_row_t<sizeof(parameters_t<Operation, float>) / sizeof(float)>;
      row_t rows[lane_count<Number>];
      row_reader_t<Number, row_t> reader;
      for (std::size_t lane = 0; lane < lane_count<Number>; ++lane) {
        rows[lane] = __builtin_bit_cast(row_t, Operation::read_parameters(configs[block.indices[lane]]));
        reader.rows[lane] = rows + lane;
      }
      return reader.template read_record<parameters_t<Operation, Number>>();
    }
  });
}

/// The kernels of the block's configs.
template <class Operation, class Number>
ORIGAMI_INLINE auto prepare_block(const evaluator_t<Operation, Number>& model, std::size_t variant,
                                  const typename Operation::config_type* configs, index_block_t<Number> block) {
  return prepare_kernel(model, gather_parameters<Operation>(configs, block), variant);
}

template <class Operation, class Number>
using kernel_t = decltype(prepare_kernel(std::declval<const evaluator_t<Operation, Number>&>(),
                                         std::declval<parameters_t<Operation, Number>>(), 0));

template <class Operation, class Number>
using shape_t = decltype(std::declval<const evaluator_t<Operation, Number>&>().make_shape(
    std::declval<const typename Operation::problem_type&>()));

}  // namespace origami::inline ORIGAMI_ABI::detail
