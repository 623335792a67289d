// How the waves of a workgroup share the two products of an iteration, as Triton distributes chained products.
#pragma once

#include "origami/ops/attention/context.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// An attention_config_t as numbers.
template <class Number>
struct attention_parameters_t {
  Number block_m;
  Number block_n;
  Number waves;
  Number stages;
  Number kv_splits;
  Number packed_heads;
  Number waves_per_eu;
  Number registers;
  Number lds_bytes;
};

ORIGAMI_INLINE attention_parameters_t<float> read_attention_parameters(const attention_config_t& config) {
  check_attention_config(config);
  return {
      .block_m = static_cast<float>(config.block_m),
      .block_n = static_cast<float>(config.block_n),
      .waves = static_cast<float>(config.waves),
      .stages = static_cast<float>(config.stages),
      .kv_splits = static_cast<float>(config.kv_splits),
      .packed_heads = static_cast<float>(config.packed_heads),
      .waves_per_eu = static_cast<float>(config.waves_per_eu),
      .registers = static_cast<float>(config.registers),
      .lds_bytes = static_cast<float>(config.lds_bytes),
  };
}

template <class Number>
struct attention_layout_t {
  Number waves;
  Number stages;
  Number is_asynchronous;  ///< A flag: the products use wgmma.
  Number splits_keys;      ///< A flag: each wave has every row and a part of the keys, so the softmax crosses waves.
  Number wave_rows;        ///< The rows of one wave's instruction.
  Number row_waves;        ///< The waves that have distinct rows of the output.
  // The scores that the waves compute. Where the tile has too few for every wave, some are computed more than once.
  Number score_rows;
  Number score_columns;
  Number output_elements;  ///< Likewise, of the output.
};

template <class Number>
ORIGAMI_INLINE attention_layout_t<Number> compute_attention_layout(const attention_context_t& context,
                                                                   const attention_parameters_t<Number>& parameters) {
  const Number& block_m = parameters.block_m;
  const Number& block_n = parameters.block_n;
  const Number waves = select_if(parameters.waves, parameters.waves, Number(4.F));
  const Number stages =
      select_if(parameters.stages, parameters.stages, to_number<Number>(context.triton.default_stages));
  const auto small_rows = to_number<Number>(context.small_instruction.shape.n);
  const auto large_rows = to_number<Number>(context.large_instruction.shape.n);
  Number wave_rows = select_if_less(min(block_m, block_n), large_rows, small_rows, large_rows);
  const Number wave_columns = context.is_nvidia ? to_number<Number>(context.small_instruction.shape.m) : wave_rows;

  Number is_asynchronous = 0.F;
  if (context.async_instruction.is_asynchronous) {
    const auto group_waves = to_number<Number>(context.async_instruction.waves);
    const auto group_rows = to_number<Number>(context.async_instruction.shape.n);
    is_asynchronous = select_if_less(min(block_m - group_rows, waves - group_waves), 0.F, 0.F, 1.F);
    wave_rows = select_if(is_asynchronous, group_rows / group_waves, wave_rows);
  }
  // mma.sync's waves line up along the longer dimension of the output. All other instructions' line up along its rows.
  const Number splits_keys =
      context.is_nvidia ? select_if_less(block_m, context.v_width, 1.F - is_asynchronous, 0.F) : Number(0.F);

  const Number row_blocks = ceil(block_m / wave_rows);
  const Number rows = row_blocks * wave_rows;
  const Number row_waves = select_if(splits_keys, Number(1.F), min(waves, row_blocks));
  return {
      .waves = waves,
      .stages = stages,
      .is_asynchronous = is_asynchronous,
      .splits_keys = splits_keys,
      .wave_rows = wave_rows,
      .row_waves = row_waves,
      .score_rows = select_if(splits_keys, rows, max(rows, waves * wave_rows)),
      .score_columns = max(block_n, select_if(splits_keys, waves * wave_columns, wave_columns)),
      .output_elements = rows * max(context.v_width, wave_columns * (waves / row_waves)),
  };
}

}  // namespace origami::inline ORIGAMI_ABI::detail
