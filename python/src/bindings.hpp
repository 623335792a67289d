// The parts of the extension, and the conversion of enumerators, which all of them use.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "origami/model/fields.hpp"
#include "origami/types.hpp"

namespace origami::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_enums(nb::module_& module);
void export_enumerators(nb::module_& module);
void bind_hardware(nb::module_& module);
void bind_device(nb::module_& module);
void bind_profiles(nb::module_& module);
void bind_estimate(nb::module_& module);
void bind_config_reader(nb::module_& module);
void bind_row_parser(nb::module_& module);
void bind_calibration(nb::module_& module);

void bind_gemm_types(nb::module_& module);
void bind_gemm(nb::module_& module);
void bind_launch(nb::module_& module);
void bind_steps(nb::module_& module);
void bind_attention_steps(nb::module_& module);
void bind_contraction(nb::module_& module);
void bind_triton_choice(nb::module_& module);
void bind_grouped_gemm(nb::module_& module);
void bind_moe(nb::module_& module);
void bind_attention(nb::module_& module);

/// `config_t()` in Python has Triton's layout and constants. Triton's legality rules apply only if `family` is triton.
inline constexpr config_t default_config{.target = target_t::triton};

/// An enumerator or its name. nanobind's own conversion would also accept an integer, and so read True as number 1.
template <class Enum>
using choice_t = nb::typed<nb::object, std::variant<Enum, std::string_view>>;

/// Ignores case and punctuation. Raises TypeError unless `name` is a string, and ValueError if it is unknown.
nb::object find_enumerator(nb::handle enumeration, nb::handle name);

/// Parses str(dtype), so that it also accepts the dtypes of PyTorch, NumPy and Triton.
data_type_t parse_data_type(nb::handle dtype);

template <class Enum>
Enum parse_choice(nb::handle choice) {
  if constexpr (std::is_same_v<Enum, data_type_t>) {
    return parse_data_type(choice);
  } else {
    if (Enum enumerator{}; nb::try_cast(choice, enumerator, /*convert=*/false)) return enumerator;
    return nb::cast<Enum>(find_enumerator(nb::type<Enum>(), choice));
  }
}

/// The enumerators are numbered from 0 in the order of `names`. Python represents the one named "none" as None.
template <class Enum, class Names = decltype(enumerator_names<Enum>)>
nb::enum_<Enum> bind_enum(nb::module_& module, const char* name, const char* doc,
                          const Names& names = enumerator_names<Enum>) {
  nb::enum_<Enum> enumeration(module, name, doc);
  int number = 0;
  for (const std::string_view text : names) {
    std::string identifier(text);
    std::ranges::replace(identifier, '-', '_');
    if (text != "none") enumeration.value(identifier.c_str(), static_cast<Enum>(number));
    ++number;
  }
  return enumeration;
}

/// Joins strings with commas, for a message.
template <class Names>
nb::object join_names(const Names& names) {
  return nb::str(", ").attr("join")(names);
}

/// Issues a UserWarning.
inline void warn(const std::string& message) {
  if (PyErr_WarnEx(PyExc_UserWarning, message.c_str(), 1) != 0) throw nb::python_error();
}

/// Raises ValueError with `format`, formatted by Python's str.format.
template <class... Values>
[[noreturn]] void raise_value_error(const char* format, const Values&... values) {
  throw nb::value_error(nb::str(format).format(values...).c_str());
}

/// The same for TypeError.
template <class... Values>
[[noreturn]] void raise_type_error(const char* format, const Values&... values) {
  throw nb::type_error(nb::str(format).format(values...).c_str());
}

}  // namespace origami::python
