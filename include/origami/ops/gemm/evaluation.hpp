// Every stage of the model for one GEMM kernel, for launch planning, which varies the schedule and the tile group.
#pragma once

#include "origami/ops/gemm/operation.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Number>
struct gemm_evaluation_t {
  gemm_evaluator_t<Number> model;
  gemm_shape_t<Number> shape;
  gemm_kernel_t<Number> kernel;
  tiling_t<Number> tiling;
  timed_launch_t<Number> fastest;  ///< The launch that the kernel would get.
  schedule_t<Number> schedule;     ///< Initially that of `fastest`.

  ORIGAMI_INLINE gemm_evaluation_t(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                   profile_t profile)
      : model(make_evaluator<gemm_operation_t, Number>(problem, gpu, classify_config(config), profile)),
        shape(make_shape(model, problem)),
        kernel(prepare_kernel(model, broadcast_parameters<gemm_operation_t, Number>(config), get_variant(shape))),
        tiling(compute_tiling(kernel, shape)),
        fastest(find_fastest_launch(model.context, model.rates, kernel, shape, tiling, Number(max_latency_ns))),
        schedule(get_schedule(kernel, tiling, fastest)) {}

  [[nodiscard]] ORIGAMI_INLINE Number predict_ns(const schedule_t<Number>& given) const {
    Number total_ns;
    run_vectorized<Number>([&] {
      const auto work = compute_gemm_work(model.rates, kernel, shape, tiling, given);
      total_ns = predict_latency(model.rates, kernel.cost, work).total_ns;
    });
    return total_ns;
  }
};

}  // namespace origami::inline ORIGAMI_ABI::detail
