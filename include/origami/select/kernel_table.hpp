// The distinct kernels of a list, in groups that share one lower bound. A library's pool has many kernels that the
// model does not distinguish, and more that differ only in their mapping or cache hints.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "origami/select/list.hpp"
#include "origami/select/order.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// `Row` is one lane of a prepared kernel.
template <class Row>
struct listed_kernel_t {
  Row bounded;  ///< What the lower bound reads of `kernel`.
  Row kernel;
  std::uint32_t index;  ///< Of its config.
};

template <class Row>
struct kernel_table_t {
  std::vector<Row> rows;                    ///< Group by group, by increasing tile area.
  std::vector<std::uint32_t> group_starts;  ///< Into `rows`, with their count at the end.
  std::vector<std::uint32_t> indices;       ///< Of the configs: row by row, in the order of ties.
  std::vector<std::uint32_t> row_starts;    ///< Into `indices`, with their count at the end.

  [[nodiscard]] std::size_t get_group_count() const { return group_starts.size() - 1; }
  [[nodiscard]] std::span<const std::uint32_t> get_config_indices(std::size_t row) const {
    return {indices.data() + row_starts[row], indices.data() + row_starts[row + 1]};
  }
};

template <class Operation, class Row>
kernel_table_t<Row> make_kernel_table(config_span_t<Operation> configs,
                                      const std::vector<listed_kernel_t<Row>>& kernels) {
  // NOLINTNEXTLINE(*-suspicious-memory-comparison): rows are interchangeable if their bits are equal.
  const auto compare = [](const Row& lhs, const Row& rhs) { return std::memcmp(&lhs, &rhs, sizeof(Row)); };
  std::vector<const listed_kernel_t<Row>*> order;
  order.reserve(kernels.size());
  for (const listed_kernel_t<Row>& kernel : kernels) order.push_back(&kernel);
  std::sort(order.begin(), order.end(), [&](const auto* lhs, const auto* rhs) {
    const std::size_t lhs_area = Operation::get_tile(configs[lhs->index]).mn();
    const std::size_t rhs_area = Operation::get_tile(configs[rhs->index]).mn();
    if (lhs_area != rhs_area) return lhs_area < rhs_area;
    if (const int sign = compare(lhs->bounded, rhs->bounded)) return sign < 0;
    if (const int sign = compare(lhs->kernel, rhs->kernel)) return sign < 0;
    return precedes_in_tie<Operation>(configs[lhs->index], configs[rhs->index]);
  });

  kernel_table_t<Row> table;
  const auto get_size = [](const auto& vector) { return static_cast<std::uint32_t>(vector.size()); };
  const listed_kernel_t<Row>* previous = nullptr;
  for (const listed_kernel_t<Row>* kernel : order) {
    if (previous == nullptr || compare(previous->bounded, kernel->bounded) != 0) {
      table.group_starts.push_back(get_size(table.rows));
    }
    if (previous == nullptr || compare(previous->kernel, kernel->kernel) != 0) {
      table.row_starts.push_back(get_size(table.indices));
      table.rows.push_back(kernel->kernel);
    }
    table.indices.push_back(kernel->index);
    previous = kernel;
  }
  table.group_starts.push_back(get_size(table.rows));
  table.row_starts.push_back(get_size(table.indices));
  return table;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
