// Evaluates a list of configs that is not prepared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "origami/select/area_buckets.hpp"
#include "origami/select/search.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Operation, class Number>
concept searches_launches =
    requires(const evaluator_t<Operation, Number>& model, const kernel_t<Operation, Number>& kernel,
             const shape_t<Operation, Number>& shape) { model.search_total_ns(kernel, shape, 0.F); };

/// The model of one problem for the configs of one kernel class of a list.
template <class Operation, class Number>
class class_scorer_t {
 public:
  using block_t = index_block_t<Number>;

  constexpr class_scorer_t(const typename Operation::problem_type& problem, const hardware_t& gpu,
                           config_span_t<Operation> configs, profile_t profile, class_iterator_t<Operation>& iterator)
      : model_(make_evaluator<Operation, Number>(problem, gpu, iterator.get_class(), profile)),
        shape_(make_shape(model_, problem)),
        configs_(configs),
        iterator_(iterator) {}

  /// Calls `visit(times_ns, block)` for blocks that together hold each config once.
  template <class Visit>
  constexpr void score_all(Visit visit) {
    const auto score = [this, &visit](block_t block) {
      run_vectorized<Number>([this, &visit, block] {
        Number times_ns;
        evaluate_kernel(model_, prepare(block), shape_, times_ns);
        visit(times_ns, block);
      });
    };
    if constexpr (searches_launches<Operation, Number> && !constant_number<Number>) {
      if (!is_short()) return for_each_block_by_area<Number>(iterator_, score);
    }
    for_each_block(score);
  }

  /// Adds to `scores` every config that it might keep.
  constexpr void search(top_scores_t<Operation>& scores) {
    if constexpr (has_lower_bound<Operation, Number>) {
      if (!is_short()) return search_chunks(scores);
    }
    for_each_block([this, &scores](block_t block) { search_configs(block, scores); });
  }

 private:
  static constexpr std::size_t width = lane_count<Number>;

  [[nodiscard]] constexpr bool is_short() const { return configs_.size() <= max_unbounded_blocks * width; }

  template <class Visit>
  ORIGAMI_INLINE void for_each_block(Visit visit) {
    auto builder = make_block_builder<Number>(visit);
    iterator_.for_each_config([&](std::uint32_t index, const auto& /*config*/) { builder.push_back(index); });
    builder.flush();
  }

  [[nodiscard]] ORIGAMI_INLINE auto prepare(block_t block) const {
    return prepare_block<Operation>(model_, get_variant(shape_), configs_.data(), block);
  }

  constexpr void search_configs(block_t block, top_scores_t<Operation>& scores) const {
    run_vectorized<Number>([this, block, &scores] {
      search_block(model_, prepare(block), shape_, block.size, scores,
                   [&](std::size_t lane, float time_ns) { scores.add({time_ns, block.indices[lane]}); });
    });
  }

  /// The bound from the tile alone, where there is one, saves preparing the kernels that it rules out.
  constexpr void compute_bounds(block_t block, Number& bounds_ns) const {
    if constexpr (requires { model_.compute_tile_bound_ns(block.make_reader(configs_.data()), shape_); }) {
      run_vectorized<Number>([this, block, &bounds_ns] {
        bounds_ns = model_.compute_tile_bound_ns(block.make_reader(configs_.data()), shape_) * bound_rounding_margin;
      });
    } else {
      bound_kernel(model_, prepare(block), shape_, bounds_ns);
    }
  }

  constexpr void search_chunks(top_scores_t<Operation>& scores) {
    std::uint32_t indices[max_bounded_blocks * width];
    std::size_t count = 0;
    iterator_.for_each_config([&](std::uint32_t index, const auto& /*config*/) ORIGAMI_INLINE_LAMBDA {
      indices[count] = index;
      if (++count == max_bounded_blocks * width) search_chunk(indices, std::exchange(count, 0), scores);
    });
    if (count > 0) search_chunk(indices, count, scores);
  }

  constexpr void search_chunk(std::uint32_t* indices, std::size_t count, top_scores_t<Operation>& scores) const {
    run_vectorized<Number>([this, indices, count, &scores] {
      const auto bound_block = [&](std::size_t block, Number& bounds_ns) {
        compute_bounds({indices + block * width, count - block * width}, bounds_ns);
      };
      const auto get_indices = [&](std::size_t position) {
        return index_range_t{indices[position], indices[position] + (position < count ? 1 : 0)};
      };
      search_by_bounds<Number>((count + width - 1) / width, scores, bound_block, get_indices,
                               [&](block_t block) { search_configs(block, scores); });
    });
  }

  evaluator_t<Operation, Number> model_;
  shape_t<Operation, Number> shape_;
  config_span_t<Operation> configs_;
  class_iterator_t<Operation>& iterator_;
};

/// Calls `visit(times_ns, block)` for blocks that together hold each config once.
template <class Operation, class Number, class Visit>
constexpr void score_blocks(const typename Operation::problem_type& problem, const hardware_t& gpu,
                            config_span_t<Operation> configs, profile_t profile, Visit visit) {
  for (class_iterator_t<Operation> iterator(configs); iterator.next_class();) {
    class_scorer_t<Operation, Number>(problem, gpu, configs, profile, iterator).score_all(visit);
  }
}

/// Calls `visit(score)` for every config, in an unspecified order.
template <class Operation, class Number, class Visit>
constexpr void score_configs(const typename Operation::problem_type& problem, const hardware_t& gpu,
                             config_span_t<Operation> configs, profile_t profile, Visit visit) {
  score_blocks<Operation, Number>(problem, gpu, configs, profile, [&](const Number& times_ns, const auto& block) {
    for (std::size_t lane = 0; lane < block.size; ++lane) visit(score_t{get_lane(times_ns, lane), block.indices[lane]});
  });
}

/// Adds to `scores` every config that it might keep. A constant expression evaluates them all.
template <class Operation, class Number>
constexpr void search_configs(const typename Operation::problem_type& problem, const hardware_t& gpu,
                              config_span_t<Operation> configs, profile_t profile, top_scores_t<Operation>& scores) {
  if constexpr (constant_number<Number>) {
    score_configs<Operation, Number>(problem, gpu, configs, profile, [&](const score_t& score) { scores.add(score); });
  } else {
    for (class_iterator_t<Operation> iterator(configs); iterator.next_class();) {
      class_scorer_t<Operation, Number>(problem, gpu, configs, profile, iterator).search(scores);
    }
  }
}

}  // namespace origami::inline ORIGAMI_ABI::detail
