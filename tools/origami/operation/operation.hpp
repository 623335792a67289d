// The interface through which the subcommands use an operation. adapter.hpp implements it once for all of them.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/table_reader.hpp"
#include "operation/query.hpp"
#include "origami/calibrate.hpp"
#include "output/kernel_report.hpp"
#include "output/report.hpp"

namespace origami::cli {

struct option_field_t : field_info_t {
  text::value_kind_t kind;
};

struct kernel_set_options_t {
  std::size_t count = 8;
  bool splits_at_launch = false;
};

class operation_t {
 public:
  std::string_view name;
  std::vector<option_field_t> problem_fields;
  std::vector<option_field_t> config_fields;

  virtual ~operation_t() = default;

  /// The fastest kernel for the problem that the options give, and the ranking of the fastest `top_count`.
  [[nodiscard]] virtual report_t select_kernel(const query_t& query, std::size_t top_count) const = 0;

  /// Writes each row with its fastest kernel and that kernel's time.
  virtual void select_rows(const query_t& query, table_reader_t& table) const = 0;

  /// Writes each row with the time of its kernel.
  virtual void predict_rows(const query_t& query, table_reader_t& table) const = 0;

  /// Returns the number of rows whose kernels the model rejects. The table's parse context owns the problems' lists.
  virtual std::size_t add_samples(const query_t& query, table_reader_t& table, const sample_options_t& options,
                                  sample_set_t& samples) const = 0;

  [[nodiscard]] virtual kernel_report_t select_kernel_sets(const query_t& query, table_reader_t& table,
                                                           const kernel_set_options_t& options) const = 0;
};

/// In the order of operations_t.
std::span<const std::unique_ptr<operation_t>> get_operations();

/// The operation whose problem fields best match the options of `query` and the `column_names` of a file.
const operation_t& find_operation(const query_t& query, std::span<const std::string> column_names = {});

/// Every column that some subcommand reads.
std::vector<field_info_t> get_known_columns();

/// The name of the field's option in help and messages, which is an alias for `--type` and `--out-type`.
std::string_view get_preferred_name(const field_info_t& field);

/// Operation i is compiled in shard i % shard_count, a translation unit of its own. CMakeLists.txt sets the count.
inline constexpr std::size_t shard_count = ORIGAMI_SHARD_COUNT;

/// Adds the operations of one shard, under their indices.
template <std::size_t Shard>
void add_shard_operations(std::map<std::size_t, std::unique_ptr<operation_t>>& operations);

}  // namespace origami::cli
