// A Composable Kernel instance as a config_t, from the text that its GetTypeString() returns.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "origami/error.hpp"
#include "origami/ops/gemm/config.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

/// The entries of `Name<SPEC, ABC> Key: value, Key: value, ...`, in any order and inside any enclosing text.
class ck_type_string_t {
 public:
  constexpr explicit ck_type_string_t(std::string_view text) : text_(text) {}

  [[nodiscard]] constexpr bool contains(std::string_view word) const { return text_.find(word) != npos; }

  /// The value of `key`, which ends with its colon. Empty if the key is absent.
  [[nodiscard]] constexpr std::string_view find_value(std::string_view key) const {
    const std::size_t position = text_.find(key);
    if (position == npos) return {};
    const std::size_t start = std::min(text_.find_first_not_of(' ', position + key.size()), text_.size());
    return text_.substr(start, text_.find_first_of(",>\" \t\r\n", start) - start);
  }

  /// The `Count` positive integers of a required value such as 128x192x64.
  template <std::size_t Count>
  [[nodiscard]] constexpr std::array<std::size_t, Count> parse_integers(std::string_view key) const {
    constexpr std::size_t max_value = std::size_t{1} << 20U;
    if (!contains(key)) throw_error("the Composable Kernel type string '", text_.substr(0, 80), "' has no '", key, "'");
    const std::string_view value = find_value(key);
    std::array<std::size_t, Count> integers{};
    std::size_t index = 0;
    bool is_valid = true;
    for (const char character : value) {
      if (character >= '0' && character <= '9' && integers[index] <= max_value) {
        integers[index] = 10 * integers[index] + static_cast<std::size_t>(character - '0');
      } else if (character == 'x' && index + 1 < Count) {
        ++index;
      } else {
        is_valid = false;
      }
    }
    for (const std::size_t integer : integers) is_valid = is_valid && integer >= 1 && integer <= max_value;
    if (!is_valid) {
      throw_error("'", key, " ", value, "' must have ", Count, " integers from 1 to ", max_value, ", separated by x");
    }
    return integers;
  }

  /// Whether ABC, the initials of the three layouts, ends with C.
  [[nodiscard]] constexpr bool has_column_major_output() const {
    return contains("RRC>") || contains("RCC>") || contains("CRC>") || contains("CCC>");
  }

 private:
  static constexpr std::size_t npos = std::string_view::npos;

  std::string_view text_;
};

}  // namespace detail

/// Reads BlkSize, BlkTile, WaveTile, WaveMap and the pipeline version, and ignores other keys. The text has no split-K
/// factor: set `split_k` to the launch's KBatch.
constexpr config_t parse_ck_type_string(std::string_view type_string) {
  const detail::ck_type_string_t text(type_string);
  const auto [tile_m, tile_n, tile_k] = text.parse_integers<3>("BlkTile:");
  const auto [thread_count] = text.parse_integers<1>("BlkSize:");
  const auto [instruction_m, instruction_n] = text.parse_integers<2>("WaveTile:");
  const auto [repeats_m, repeats_n] = text.parse_integers<2>("WaveMap:");  // Instructions of one wave.
  const std::size_t waves_m = tile_m / (instruction_m * repeats_m);
  const std::size_t waves_n = tile_n / (instruction_n * repeats_n);
  if (waves_m * instruction_m * repeats_m != tile_m || waves_n * instruction_n * repeats_n != tile_n ||
      (thread_count != 64 * waves_m * waves_n && thread_count != 32 * waves_m * waves_n)) {
    detail::throw_error("WaveTile ", instruction_m, "x", instruction_n, " and WaveMap ", repeats_m, "x", repeats_n,
                        " do not partition BlkTile ", tile_m, "x", tile_n, " among BlkSize ", thread_count, " threads");
  }
  const bool is_block_scaled = text.contains("BlockScale") || text.contains("ABScale");
  return {
      .mt = {tile_m, tile_n, tile_k},
      .mi = {instruction_m, instruction_n, 0},
      .stream_k = 0,
      .target = text.has_column_major_output() ? target_t::generic : target_t::composable_kernel,
      .waves = static_cast<int>(waves_m * waves_n),
      // Only pipeline v4 has two LDS buffers. PrefetchStages counts register buffers.
      .stages = text.find_value("BlkGemmPipelineVersion:") == "v4" ? 2 : 0,
      .family = is_block_scaled ? family_t::ck_blockscale : family_t::ck,
      .waves_m = static_cast<int>(waves_m),
      .waves_n = static_cast<int>(waves_n),
  };
}

}  // namespace origami::inline ORIGAMI_ABI
