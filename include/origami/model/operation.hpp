// What an operation supplies to the latency core. Selection, explain and calibration are written against this alone.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "origami/hardware/dim3.hpp"
#include "origami/model/latency.hpp"
#include "origami/model/profile.hpp"
#include "origami/numeric/gather.hpp"

namespace origami::inline ORIGAMI_ABI {

/// Kernels of one class share their constants and their output layout, and so one evaluator.
struct kernel_class_t {
  family_t family = family_t::generic;  ///< As a profile lists it: see family_traits_t::profiled_as.
  bool is_row_major = false;

  constexpr bool operator==(const kernel_class_t&) const = default;
};

/// An evaluator is the model of one operation for one GPU, one kernel class and one set of data types. It is a template
/// over the Number type, so it must not branch on a Number: see numeric/scalar.hpp.
///
/// Optional members:
/// - `describe(estimate, kernel, shape)` completes what explain() returns.
/// - `compute_lower_bound_ns(kernel, shape)`, at most the predicted time, lets a selection skip kernels.
/// - `compute_tile_bound_ns(reader, shape)`, a lower bound for a row_reader_t of configs, saves preparing them.
/// - `clear_unbounded(kernel)` clears what the bound does not read, so that more kernels share one bound.
/// - `search_total_ns(kernel, shape, cutoff_ns)`, for an evaluator that searches for its launch, returns the time that
///   visit_launches would give. If that exceeds `cutoff_ns`, it may return a longer one.
/// - Where the size decides which code is compiled, as alignment does in Triton: `get_variant_count()`, a shape with a
///   member `variant`, and `prepare(parameters, variant)` instead of `prepare(parameters)`.
template <class Evaluator, class Problem>
concept evaluator =
    std::constructible_from<Evaluator, const Problem&, const hardware_t&, kernel_class_t, const constants_t&> &&
    requires(const Evaluator& model, const Problem& problem) {
      model.rates.constants;  // A device_rates_t.
      model.make_shape(problem);
    };

namespace detail {

template <class Operation>
concept reads_lanes = requires(const row_reader_t<float, typename Operation::config_type>& reader) {
  Operation::read_parameters(reader);
};

template <class Operation>
ORIGAMI_INLINE auto read_parameters(const typename Operation::config_type& config) {
  if constexpr (reads_lanes<Operation>) {
    return Operation::read_parameters(make_reader(config));
  } else {
    return Operation::read_parameters(config);
  }
}

}  // namespace detail

/// Its `evaluator_t<Number>` also has these two members:
/// - `prepare(parameters)` gives the kernel: the Numbers that are independent of the size, with a workgroup_cost_t
///   `cost`. It may modify `parameters`.
/// - `visit_launches(kernel, shape, visit)` calls `visit(cost, work)` for each launch, with a launch_work_t.
///
/// `read_parameters(config)` gives a record of floats: see numeric/record.hpp. It is faster if it takes a
/// row_reader_t of configs instead, and gives the record of that reader's Number.
///
/// Optional members:
/// - `estimate_type`, derived from estimate_t, is what explain() returns.
/// - `compare(lhs, rhs)`, an int with the sign of the configs' order, breaks ties instead of their operator<.
/// - `get_class_key(config)`, a cheap value whose equality implies equal results of `classify`.
/// - `size_type`, `resize(problem, size)` and `has_same_kernels(problem, problem)` enable basic_selector_t.
/// - `get_compiled_kernel(config)` clears what a kernel receives at launch, for split_bound_t::at_launch.
/// - For calibration: `hash_weights(problem)` is equal for problems that differ only in their token count, so that they
///   are held out together; `count_flops(problem)` serves error messages; `make_generic(config)` is the config as a
///   caller of the generic family would give it; `get_published_run(gpu)` restates a product's published throughput.
template <class Operation>
concept operation = requires(const typename Operation::config_type& config) {
  { Operation::name } -> std::convertible_to<std::string_view>;
  { Operation::classify(config) } -> std::same_as<kernel_class_t>;
  { Operation::get_tile(config) } -> std::same_as<dim3_t>;
  detail::to_array(detail::read_parameters<Operation>(config));
  requires evaluator<typename Operation::template evaluator_t<float>, typename Operation::problem_type>;
};

/// A problem names its operation in the member type `operation`.
template <class Problem>
using problem_config_t = typename Problem::operation::config_type;

namespace detail {

template <class Type, class /*Dependency*/>
struct deferred {
  using type = Type;
};

/// `Type`, made dependent, so that a function template on GEMM alone instantiates the model only when it is called.
template <class Type, class Dependency>
using deferred_t = typename deferred<Type, Dependency>::type;

template <class Operation, class Number>
using evaluator_t = typename Operation::template evaluator_t<Number>;

template <class Operation, class Number>
using parameters_t =
    decltype(broadcast<Number>(read_parameters<Operation>(std::declval<const typename Operation::config_type&>())));

template <class Evaluator>
using number_t = decltype(std::declval<const Evaluator&>().rates.cus);

// Each stage that calls run_vectorized is compiled once for an operation and a Number type, and shared by all callers.

template <class Operation, class Number>
constexpr evaluator_t<Operation, Number> construct_evaluator(const typename Operation::problem_type& problem,
                                                             const hardware_t& gpu, kernel_class_t kernel_class,
                                                             const constants_t& constants) {
  check_hardware(gpu);
  return run_vectorized<Number>([&] { return evaluator_t<Operation, Number>(problem, gpu, kernel_class, constants); });
}

template <class Operation, class Number>
constexpr evaluator_t<Operation, Number> make_evaluator(const typename Operation::problem_type& problem,
                                                        const hardware_t& gpu, kernel_class_t kernel_class,
                                                        profile_t profile) {
#if !ORIGAMI_DEVICE_PASS
  if (!std::is_constant_evaluated() && profile.empty()) {
    if (const constants_t* shipped = resolved_profile_t<Operation>::find(gpu.isa.generation, kernel_class.family)) {
      return construct_evaluator<Operation, Number>(problem, gpu, kernel_class, *shipped);
    }
  }
#endif
  constexpr label_t name(Operation::name);
  return construct_evaluator<Operation, Number>(problem, gpu, kernel_class,
                                                constants_for(gpu.isa.generation, kernel_class.family, profile, name));
}

template <class Evaluator, class Problem>
constexpr auto make_shape(const Evaluator& model, const Problem& problem) {
  return run_vectorized<number_t<Evaluator>>([&] { return model.make_shape(problem); });
}

/// The parameters of `config` in every lane.
template <class Operation, class Number>
constexpr parameters_t<Operation, Number> broadcast_parameters(const typename Operation::config_type& config) {
  return run_vectorized<Number>([&] { return broadcast<Number>(read_parameters<Operation>(config)); });
}

template <class Evaluator>
concept has_variants = requires(const Evaluator& model) { model.get_variant_count(); };

template <class Shape>
constexpr std::size_t get_variant(const Shape& shape) {
  if constexpr (requires { shape.variant; }) {
    return shape.variant;
  } else {
    return 0;
  }
}

/// It may modify `parameters`.
template <class Evaluator, class Parameters>
constexpr auto prepare_kernel(const Evaluator& model, Parameters&& parameters, std::size_t variant) {
  return run_vectorized<number_t<Evaluator>>([&] {
    if constexpr (has_variants<Evaluator>) {
      return model.prepare(parameters, variant);
    } else {
      return model.prepare(parameters);
    }
  });
}

/// The sum over the operation's launches, whether or not the kernel can run.
template <class Evaluator, class Kernel, class Shape>
ORIGAMI_INLINE auto compute_total_ns(const Evaluator& model, const Kernel& kernel, const Shape& shape) {
  decltype(kernel.cost.load_ns) total_ns = 0.F;
  model.visit_launches(kernel, shape, [&](const auto& cost, const auto& work) ORIGAMI_INLINE_LAMBDA {
    total_ns = total_ns + predict_latency(model.rates, cost, work).total_ns;
  });
  return total_ns;
}

/// rejected_ns for a kernel that cannot run. A time over `cutoff_ns` may be overestimated.
template <class Evaluator, class Kernel, class Shape, class Number = number_t<Evaluator>>
ORIGAMI_INLINE Number predict_ns(const Evaluator& model, const Kernel& kernel, const Shape& shape,
                                 [[maybe_unused]] const Number& cutoff_ns = max_latency_ns) {
  const Number& rejection = kernel.cost.resources.rejection;
  if constexpr (requires { model.search_total_ns(kernel, shape, cutoff_ns); }) {
    return select_if(rejection, Number(rejected_ns),
                     model.search_total_ns(kernel, shape, select_if(rejection, Number(0.F), cutoff_ns)));
  } else {
    return select_if(rejection, Number(rejected_ns), compute_total_ns(model, kernel, shape));
  }
}

/// Sets `time_ns` to predict_ns.
template <class Evaluator, class Kernel, class Shape, class Number>
constexpr void evaluate_kernel(const Evaluator& model, const Kernel& kernel, const Shape& shape, Number& time_ns,
                               const Number* cutoff_ns = nullptr) {
  run_vectorized<Number>(
      [&] { time_ns = predict_ns(model, kernel, shape, cutoff_ns != nullptr ? *cutoff_ns : Number(max_latency_ns)); });
}

/// Calls `function(evaluator, kernel, shape)` for one config.
template <class Operation, class Number, class Function>
ORIGAMI_INLINE auto with_kernel(const typename Operation::problem_type& problem, const hardware_t& gpu,
                                const typename Operation::config_type& config, profile_t profile, Function function) {
  const auto model = make_evaluator<Operation, Number>(problem, gpu, Operation::classify(config), profile);
  const auto shape = make_shape(model, problem);
  auto kernel = prepare_kernel(model, broadcast_parameters<Operation, Number>(config), get_variant(shape));
  return function(model, kernel, shape);
}

/// predict_ns for one config, which may run if it is rejected only for the reason `ignored`.
template <class Operation>
constexpr float predict_config_ns(const typename Operation::problem_type& problem, const hardware_t& gpu,
                                  const typename Operation::config_type& config, profile_t profile,
                                  rejection_t ignored = rejection_t::none) {
  return with_vectorized_number([&]<class Number>(std::type_identity<Number>) ORIGAMI_INLINE_LAMBDA {
    const auto predict = [ignored](const auto& model, auto& kernel, const auto& shape) ORIGAMI_INLINE_LAMBDA {
      Number& rejection = kernel.cost.resources.rejection;
      rejection = select_if_equal(rejection, to_number<Number>(ignored), 0.F, rejection);
      Number time_ns;
      evaluate_kernel(model, kernel, shape, time_ns);
      return get_first_lane(time_ns);
    };
    return with_kernel<Operation, Number>(problem, gpu, config, profile, predict);
  });
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
