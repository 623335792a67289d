// A problem or a config as named text values, which the output code prints without knowing its type.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "origami/io/text/field.hpp"

namespace origami::cli {

/// The columns of a tile are mt_m, mt_n and mt_k, or block_m, block_n and block_k.
constexpr bool is_tile_field(std::string_view name) { return name.starts_with("mt_") || name.starts_with("block_"); }

struct named_value_t {
  std::string_view name;
  text::value_kind_t kind;
  std::string text;

  /// A field that is unknown or disabled is 0.
  [[nodiscard]] bool is_set() const { return !text.empty() && text != "0"; }
};

using record_t = std::vector<named_value_t>;

template <class Record>
record_t make_record(const Record& source, const std::vector<text::text_field_t<Record>>& fields) {
  record_t record;
  for (const auto& field : fields) record.push_back({field.name, field.kind, field.format(source)});
  return record;
}

/// "256x256x64".
inline std::string format_tile(const record_t& config) {
  std::string tile;
  for (const named_value_t& field : config) {
    if (is_tile_field(field.name)) tile += (tile.empty() ? "" : "x") + field.text;
  }
  return tile;
}

}  // namespace origami::cli
