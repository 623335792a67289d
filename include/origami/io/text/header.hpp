// Matches the column names of a CSV header to fields, and records which columns are read.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "origami/io/text/parse.hpp"
#include "origami/model/fields.hpp"

namespace origami::inline ORIGAMI_ABI::text {

/// The index of a column; empty if the header lacks it.
using column_t = std::optional<std::size_t>;

/// An error in one column. The message has the cause only; the reader of the file adds the location.
class column_error : public error {
 public:
  column_error(column_t index, const std::string& cause) : error(cause), column(index) {}

  column_t column;
};

/// Whether `text` is the field's name or one of its aliases.
constexpr bool matches_field(std::string_view text, const field_info_t& field) {
  return detail::matches_name(text, field.name) || detail::matches_alias(text, field.aliases);
}

/// A second column for one field, such as BLOCK_K beside mt_k.
struct duplicate_t {
  std::size_t column;
  std::size_t first_column;
};

class header_t {
 public:
  header_t() = default;
  explicit header_t(std::vector<std::string> names) : names_(std::move(names)), is_read_(names_.size()) {}

  [[nodiscard]] const std::vector<std::string>& get_names() const { return names_; }
  [[nodiscard]] bool is_read(std::size_t column) const { return is_read_[column]; }

  [[nodiscard]] bool contains(const field_info_t& field) const {
    return std::any_of(names_.begin(), names_.end(), [&](const auto& name) { return matches_field(name, field); });
  }

  /// The columns that give a required one of `fields`. They are not marked as read.
  [[nodiscard]] std::vector<std::size_t> find_required_columns(std::span<const field_info_t> fields) const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      const auto is_given = [&](const auto& field) {
        return field.is_required && matches_field(names_[column], field);
      };
      if (std::ranges::any_of(fields, is_given)) columns.push_back(column);
    }
    return columns;
  }

  /// The column of each field, which is marked as read. Two columns for one field throw column_error, unless they
  /// have different names and the caller takes them in `duplicates`.
  /// A name that matches two fields (`dtype`: a_type or d_type) takes the first that no other column gives.
  std::vector<column_t> bind(std::span<const field_info_t> fields, std::vector<duplicate_t>* duplicates = nullptr) {
    std::vector<column_t> columns(fields.size());
    for (const bool binds_ambiguous : {false, true}) {
      for (std::size_t column = 0; column < names_.size(); ++column) {
        const std::vector<std::size_t> matches = find_matches(names_[column], fields);
        if (matches.empty() || (matches.size() > 1) != binds_ambiguous) continue;
        const auto unbound = std::find_if(matches.begin(), matches.end(), [&](auto field) { return !columns[field]; });
        is_read_[column] = true;
        if (unbound != matches.end()) {
          columns[*unbound] = column;
          continue;
        }
        const std::size_t first = *columns[matches.front()];
        if (duplicates == nullptr || detail::matches_name(names_[column], names_[first])) {
          throw_duplicate(column, first, fields[matches.front()]);
        }
        duplicates->push_back({column, first});
      }
    }
    return columns;
  }

  column_t bind(const field_info_t& field) { return bind(std::span(&field, 1)).front(); }

 private:
  /// The one field whose name `text` spells with its separators, or else all that it matches.
  static std::vector<std::size_t> find_matches(std::string_view text, std::span<const field_info_t> fields) {
    std::vector<std::size_t> matches;
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const std::string_view name = fields[index].name;
      if (text.size() >= name.size() && detail::matches_name(text, name)) return {index};
      if (matches_field(text, fields[index])) matches.push_back(index);
    }
    return matches;
  }

  [[noreturn]] void throw_duplicate(std::size_t column, std::size_t earlier, const field_info_t& field) const {
    throw column_error(column, "column " + std::to_string(earlier + 1) + " (" + quote(names_[earlier]) +
                                   ") also gives " + std::string(field.name));
  }

  std::vector<std::string> names_;
  std::vector<bool> is_read_;
};

/// The operation whose problem fields have the highest score is the one that `header` describes.
inline std::pair<bool, std::ptrdiff_t> compute_match_score(const header_t& header,
                                                           std::span<const field_info_t> problem_fields) {
  const auto is_given = [&header](const field_info_t& field) { return header.contains(field); };
  const auto is_satisfied = [&](const field_info_t& field) { return !field.is_required || is_given(field); };
  return {std::ranges::all_of(problem_fields, is_satisfied), std::ranges::count_if(problem_fields, is_given)};
}

}  // namespace origami::inline ORIGAMI_ABI::text
