// The kernels that competed on one problem, behind an interface that does not depend on the operation.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "origami/numeric/tape.hpp"
#include "origami/select/block.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The derivative of the loss by each constant of one profile entry.
using gradient_t = std::array<double, constant_specs.size()>;

struct sample_t {
  std::uint32_t config = 0;  ///< An index into the group's configs.
  std::uint32_t entry = 0;   ///< An index into the sample set's entries, which hold the sample's constants.
  std::uint32_t tile = 0;    ///< Equal for the samples of a group whose tiles have equal m and n.
  float time_ns = 0;         ///< 0 if it was not timed.
  bool has_winning_tile = false;
  bool is_winner = false;
  float anchor_ns = 0;  ///< A time that the prediction should stay near; 0 for none.
};

class sample_group_t {
 public:
  std::vector<sample_t> samples;  ///< Those of one kernel class are adjacent.
  label_t generation;
  std::size_t source = 0;
  float best_ns = 0;  ///< The least measured time; 0 if there is none.
  bool knows_only_winner = false;
  bool is_generic = false;  ///< A copy whose configs state only tile, instruction and launch, for the generic family.
  bool is_held_out = false;
  bool is_published = false;  ///< A product's published throughput, which is no caller's row.

  sample_group_t() = default;
  sample_group_t(const sample_group_t&) = delete;
  sample_group_t& operator=(const sample_group_t&) = delete;
  virtual ~sample_group_t() = default;

  /// The time of each sample. `constants` is indexed by sample_t::entry.
  [[nodiscard]] virtual std::vector<float> predict(std::span<const constants_t> constants) const = 0;

  /// Adds `derivatives[i]` times the gradient of the logarithm of sample i's time to its entry of `gradients`.
  virtual void add_gradient(std::span<const constants_t> constants, std::span<const double> derivatives,
                            std::span<gradient_t> gradients, tape_t<native_lanes_t>& tape) const = 0;
};

template <class Operation>
class operation_group_t final : public sample_group_t {
 public:
  using problem_type = typename Operation::problem_type;
  using Lanes = native_lanes_t;
  using configs_t = std::shared_ptr<const std::vector<typename Operation::config_type>>;

  operation_group_t(const problem_type& problem, const hardware_t& gpu, configs_t configs)
      : problem_(problem), gpu_(&gpu), configs_(std::move(configs)) {}

  [[nodiscard]] std::vector<float> predict(std::span<const constants_t> constants) const override {
    std::vector<float> times_ns(samples.size());
    for_each_class([&](kernel_class_t kernel_class, std::size_t first, std::size_t last) {
      const auto model =
          construct_evaluator<Operation, Lanes>(problem_, *gpu_, kernel_class, constants[samples[first].entry]);
      const auto shape = make_shape(model, problem_);
      const auto evaluate = [&](const block_t& block) {
        Lanes block_ns;
        evaluate_kernel(model, prepare_kernel(model, get_parameters(block), get_variant(shape)), shape, block_ns);
        for (std::size_t lane = 0; lane < block.size; ++lane) times_ns[block.indices[lane]] = block_ns[lane];
      };
      for_each_block(first, last, [](std::size_t /*index*/) { return true; }, evaluate);
    });
    return times_ns;
  }

  void add_gradient(std::span<const constants_t> constants, std::span<const double> derivatives,
                    std::span<gradient_t> gradients, tape_t<Lanes>& tape) const override {
    for_each_class([&](kernel_class_t kernel_class, std::size_t first, std::size_t last) {
      const auto has_derivative = [&](std::size_t index) { return derivatives[index] != 0; };
      while (first < last && !has_derivative(first)) ++first;
      if (first == last) return;
      const std::size_t entry = samples[first].entry;
      tape.clear();
      const auto inputs =
          transform_record(constants[entry], [&](float value) { return Taped::make_input(value, tape); });
      const std::uint32_t input_end = tape.size();
      const evaluator_t<Operation, Taped> model(problem_, *gpu_, kernel_class, inputs);
      const auto shape = model.make_shape(problem_);
      const std::uint32_t model_end = tape.size();
      for_each_block(first, last, has_derivative, [&](const block_t& block) {
        auto parameters = transform_record(get_parameters(block),
                                           [&](const Lanes& value) { return Taped::make_constant(value, &tape); });
        const auto kernel = prepare_kernel(model, parameters, get_variant(shape));
        const Taped total_ns = compute_total_ns(model, kernel, shape);
        for (std::size_t lane = 0; lane < block.size; ++lane) {
          const auto derivative = static_cast<float>(derivatives[block.indices[lane]]);
          total_ns.get_adjoint().set(lane, derivative / total_ns.get_value()[lane]);
        }
        tape.propagate(model_end);
      });
      tape.propagate(input_end);
      std::size_t constant = 0;
      for (const Taped& input : to_array(inputs)) {
        for (std::size_t lane = 0; lane < Lanes::width; ++lane) {
          gradients[entry][constant] += input.get_adjoint()[lane];
        }
        ++constant;
      }
    });
  }

 private:
  using Taped = taped_t<Lanes>;
  using block_t = index_block_t<Lanes>;  ///< Of samples.

  [[nodiscard]] const auto& get_config(std::size_t index) const { return (*configs_)[samples[index].config]; }

  /// Calls `visit(kernel_class, first, last)` for each range of samples of one class.
  template <class Visit>
  void for_each_class(Visit visit) const {
    for (std::size_t first = 0, last = 0; first < samples.size(); first = last) {
      const kernel_class_t kernel_class = Operation::classify(get_config(first));
      while (last < samples.size() && Operation::classify(get_config(last)) == kernel_class) ++last;
      visit(kernel_class, first, last);
    }
  }

  /// Calls `visit(block)` for the samples from `first` to `last` that `filter` accepts.
  template <class Filter, class Visit>
  void for_each_block(std::size_t first, std::size_t last, Filter filter, Visit visit) const {
    auto builder = make_block_builder<Lanes>(visit);
    for (; first < last; ++first) {
      if (filter(first)) builder.push_back(static_cast<std::uint32_t>(first));
    }
    builder.flush();
  }

  [[nodiscard]] parameters_t<Operation, Lanes> get_parameters(block_t block) const {
    std::array<std::uint32_t, Lanes::width> indices{};
    for (std::size_t lane = 0; lane < block.size; ++lane) indices[lane] = samples[block.indices[lane]].config;
    return gather_parameters<Operation, Lanes>(configs_->data(), {indices.data(), block.size});
  }

  problem_type problem_;
  const hardware_t* gpu_;
  configs_t configs_;
};

}  // namespace origami::inline ORIGAMI_ABI::detail
