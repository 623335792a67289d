// Field tables. A field is declared once; CSV columns, options, JSON keys and Python attributes derive from it.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include "origami/model/family.hpp"

namespace origami::inline ORIGAMI_ABI {

struct field_info_t {
  /// The CSV column and JSON key, and with hyphens the option. Empty for a member that files do not have.
  std::string_view name = {};
  std::string_view aliases = {};  ///< Other names of the column and the option, separated by spaces.
  std::string_view member = {};   ///< The C++ member and Python attribute, if it differs from `name`.
  std::string_view unit = {};
  std::string_view description = {};
  bool is_required = false;  ///< A header that has all of a problem's required columns selects its operation.
  int minimum = 0;           ///< The lowest integer that text may give.

  [[nodiscard]] constexpr std::string_view get_member_name() const { return member.empty() ? name : member; }
};

/// The field at a path of member pointers: `field_t<&config_t::waves>`, `field_t<&config_t::mt, &dim3_t::m>`.
template <auto... Path>
struct field_t {
  /// Whether the field is one direct member of the struct, and therefore a Python attribute.
  static constexpr bool is_attribute = sizeof...(Path) == 1;

  field_info_t info;

  template <class Record>
  static constexpr auto& get(Record& record) {
    return (record.*....*Path);
  }

  template <class Record, class Value>
  static constexpr void set(Record& record, const Value& value) {
    get(record) = value;
  }
};

/// One column that sets several direct members to the same value. Reading it gives the first.
template <auto First, auto... Others>
struct shared_field_t {
  static constexpr bool is_attribute = false;

  field_info_t info;

  template <class Record>
  static constexpr auto& get(Record& record) {
    return record.*First;
  }

  template <class Record, class Value>
  static constexpr void set(Record& record, const Value& value) {
    record.*First = value;
    ((record.*Others = value), ...);
  }
};

template <class Field, class Record>
using field_value_t = std::remove_cvref_t<decltype(Field::get(std::declval<Record&>()))>;

/// The fields of one struct, in column order.
template <class... Fields>
struct field_table_t : Fields... {
  constexpr explicit field_table_t(const Fields&... fields) : Fields(fields)... {}

  static constexpr std::size_t size() { return sizeof...(Fields); }

  /// Calls `visit(field)` on each field.
  template <class Visit>
  constexpr void for_each(Visit visit) const {
    (visit(static_cast<const Fields&>(*this)), ...);
  }
};

/// Specialised for each problem type in ops/<name>/fields.hpp, with these static members:
///   problem, config                  The two field tables.
///   default_problem, default_config  The values that files and options leave unchanged.
///   complete_config(config, problem) Optional: returns `config` with the defaults that depend on the rest of a row.
template <class Problem>
struct fields_t;

/// The names of an enumeration's values 0, 1, ... in text. Specialised beside the table that has such a field.
template <class Enum>
inline constexpr std::array<std::string_view, 0> enumerator_names{};

template <>
inline constexpr std::array<std::string_view, 5> enumerator_names<target_t>{"generic", "tensilelite", "rocroller",
                                                                            "triton", "composable_kernel"};

template <>
inline constexpr auto enumerator_names<family_t> = [] {
  std::array<std::string_view, family_count> names;
  for (std::size_t index = 0; index < family_count; ++index) names[index] = name_of(static_cast<family_t>(index));
  return names;
}();

}  // namespace origami::inline ORIGAMI_ABI
