// A list of kernels prepared in SIMD lanes, so that a selection evaluates only what depends on the size.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <utility>
#include <vector>

#include "origami/select/best.hpp"
#include "origami/select/prepared_kernels.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Hides the width of the lanes: a selector built in one translation unit may be used in another, with other -march.
/// Copies share the immutable kernels, by a count of their own since std::shared_ptr is not a literal type.
template <class Operation>
class prepared_list_t {
 public:
  using problem_type = typename Operation::problem_type;

  struct base_t {
    base_t() = default;
    base_t(const base_t&) = delete;
    base_t& operator=(const base_t&) = delete;
    virtual ~base_t() = default;
    virtual void search(const problem_type& problem, top_scores_t<Operation>& scores) const = 0;

    std::atomic<std::size_t> owner_count = 1;
  };

  constexpr prepared_list_t() = default;
  explicit prepared_list_t(base_t* shared) : shared_(shared) {}
  constexpr prepared_list_t(const prepared_list_t& source) : shared_(source.shared_) {
    if (shared_ != nullptr) ++shared_->owner_count;
  }
  constexpr prepared_list_t(prepared_list_t&& source) noexcept : shared_(std::exchange(source.shared_, nullptr)) {}
  constexpr prepared_list_t& operator=(prepared_list_t source) noexcept {
    std::swap(shared_, source.shared_);
    return *this;
  }
  constexpr ~prepared_list_t() {
    if (shared_ != nullptr) release(shared_);
  }

  void search(const problem_type& problem, top_scores_t<Operation>& scores) const {
    if (shared_ == nullptr) throw_error("this selector_t has been moved from");
    shared_->search(problem, scores);
  }

 private:
  [[gnu::noinline]] static void release(base_t* shared) {
    if (--shared->owner_count == 0) delete shared;
  }

  base_t* shared_ = nullptr;
};

/// The configs of one kernel class.
template <class Operation, class Lanes>
class prepared_class_t {
 public:
  using problem_type = typename Operation::problem_type;

  prepared_class_t(const problem_type& problem, const hardware_t& gpu, config_span_t<Operation> configs,
                   profile_t profile, class_iterator_t<Operation>& iterator)
      : model_(make_evaluator<Operation, Lanes>(problem, gpu, iterator.get_class(), profile)) {
    std::vector<std::uint32_t> indices;
    iterator.for_each_config([&](std::uint32_t index, const auto& /*config*/) { indices.push_back(index); });
    std::size_t variant_count = 1;
    if constexpr (has_variants<evaluator_t<Operation, Lanes>>) variant_count = model_.get_variant_count();
    for (std::size_t variant = 0; variant < variant_count; ++variant) {
      variants_.emplace_back(model_, variant, configs, indices);
    }
  }

  void search(const problem_type& problem, top_scores_t<Operation>& scores) const {
    run_vectorized<Lanes>([&] {
      const auto shape = make_shape(model_, problem);
      variants_[get_variant(shape)].search(model_, shape, scores);
    });
  }

 private:
  evaluator_t<Operation, Lanes> model_;
  std::vector<prepared_kernels_t<Operation, Lanes>> variants_;
};

template <class Operation, class Lanes>
class prepared_lanes_t final : public prepared_list_t<Operation>::base_t {
 public:
  using problem_type = typename Operation::problem_type;

  prepared_lanes_t(const problem_type& problem, const hardware_t& gpu, config_span_t<Operation> configs,
                   profile_t profile) {
    for (class_iterator_t<Operation> iterator(configs); iterator.next_class();) {
      classes_.emplace_front(problem, gpu, configs, profile, iterator);
    }
  }

  void search(const problem_type& problem, top_scores_t<Operation>& scores) const override {
    for (const auto& prepared : classes_) prepared.search(problem, scores);
  }

 private:
  std::forward_list<prepared_class_t<Operation, Lanes>> classes_;  // A vector would compile a copy of the evaluator.
};

template <class Operation>
prepared_list_t<Operation> prepare_list(const typename Operation::problem_type& problem, const hardware_t& gpu,
                                        config_span_t<Operation> configs, profile_t profile) {
  return with_widest_lanes([&]<class Lanes>(std::type_identity<Lanes>) {
    return prepared_list_t<Operation>(new prepared_lanes_t<Operation, Lanes>(problem, gpu, configs, profile));
  });
}

}  // namespace origami::inline ORIGAMI_ABI::detail
