#include "input/gpu_columns.hpp"

#include "input/columns.hpp"
#include "input/gpu_lookup.hpp"

namespace origami::cli {

gpu_columns_t::gpu_columns_t(text::header_t& header, const hardware_t* override) : gpu_(override) {
  if (override != nullptr) return;
  gpu_column_ = header.bind(columns::gpu);
  arch_column_ = header.bind(columns::arch);
  cus_column_ = header.bind(columns::cus);
  if (!gpu_column_ && !arch_column_) {
    throw error("the header has no column gpu or arch; add one, or name the GPU with --gpu");
  }
}

const hardware_t& gpu_columns_t::parse_gpu(const table_reader_t& table) {
  if (!gpu_column_ && !arch_column_) return *gpu_;
  const text::column_t column =
      arch_column_ && text::is_missing(table.get_cell(gpu_column_)) ? arch_column_ : gpu_column_;
  const std::string_view name = table.get_cell(column);
  const auto parse_cus = [](std::string_view cell) { return text::parse_integer<std::size_t>(cell, 1); };
  const std::size_t cus = table.parse_optional(cus_column_, parse_cus).value_or(0);
  if (gpu_ != nullptr && name == previous_name_ && cus == previous_cus_) return *gpu_;

  if (text::is_missing(name)) throw text::column_error(column, "a value is required");
  gpu_ = text::parse_cell(table.get_cells(), *column, [cus](std::string_view cell) { return &get_gpu(cell, cus); });
  previous_name_ = name;
  previous_cus_ = cus;
  return *gpu_;
}

}  // namespace origami::cli
