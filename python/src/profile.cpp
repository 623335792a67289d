// Fitted constants, and their files.
#include "profile.hpp"

#include <nanobind/stl/filesystem.h>

#include <cstdlib>
#include <map>

#include "origami/model/profile.hpp"
#include "origami/profile_io.hpp"
#include "record.hpp"

namespace origami::python {
namespace {

using constants_dict_t = nb::typed<nb::dict, nb::str, float>;
using family_argument_t = std::optional<choice_t<family_t>>;

/// Omits the constants that are unset.
constants_dict_t copy_constants(const constants_t& constants) {
  nb::dict values;
  detail::for_each_set_constant(constants, [&](const std::string& name, float value) { values[name.c_str()] = value; });
  return values;
}

std::optional<family_t> get_entry_family(const profile_entry_t& entry) {
  return entry.family == family_t::none ? std::nullopt : std::optional(entry.family);
}

profile_entry_t make_entry(std::string_view generation, const family_argument_t& family,
                           const constants_dict_t& constants, std::string_view operation) {
  profile_entry_t entry{.generation = generation,
                        .family = family ? parse_choice<family_t>(*family) : family_t::none,
                        .constants = {},
                        .operation = operation};
  for (const auto [name, value] : constants) {
    detail::set_constant(entry.constants, nb::str(name).c_str(), static_cast<double>(nb::float_(value)));
  }
  detail::check_entry(entry);
  return entry;
}

void bind_profile_entry(nb::module_& module) {
  nb::class_<profile_entry_t>(module, "profile_entry_t",
                              "Constants of one generation, family and operation. A profile is a sequence of these.")
      .def(nb::new_(&make_entry), "generation"_a, "family"_a.none(), "constants"_a,
           "operation"_a = base_operation.view(),
           "An omitted constant keeps its shipped value. RuntimeError for one that is out of bounds.")
      .def_prop_ro("generation", [](const profile_entry_t& entry) { return entry.generation.view(); })
      .def_prop_ro("family", get_entry_family, "None for the device's entry, which serves every family.")
      .def_prop_ro("operation", [](const profile_entry_t& entry) { return entry.operation.view(); })
      .def(
          "constants", [](const profile_entry_t& entry) { return copy_constants(entry.constants); },
          "A new dict of the constants that the entry sets.")
      .def("__eq__", &profile_entry_t::operator==, nb::is_operator(),
           nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__repr__",
           [](const profile_entry_t& entry) {
             return nb::str("<profile_entry_t {} {} {}>")
                 .format(entry.generation.view(), name_of(entry.family), entry.operation.view());
           })
      .def("__reduce__", [](const profile_entry_t& entry) {
        return nb::make_tuple(nb::type<profile_entry_t>(),
                              nb::make_tuple(entry.generation.view(), get_entry_family(entry),
                                             copy_constants(entry.constants), entry.operation.view()));
      });
}

}  // namespace

profile_t get_profile(const profile_argument_t& argument) {
  if (argument) return *argument;
  const char* const path = std::getenv("ORIGAMI_PROFILE");
  if (path == nullptr || *path == '\0') return {};
  // Each path is read once and never evicted, so the returned span stays valid. The GIL guards the map.
  static std::map<std::string, profile_entries_t, std::less<>> profiles;
  auto match = profiles.find(path);
  if (match == profiles.end()) {
    try {
      match = profiles.emplace(path, read_profile(path)).first;
    } catch (const error& failure) {
      detail::throw_error("ORIGAMI_PROFILE: ", detail::get_error_message(failure));
    }
  }
  return match->second;
}

void bind_profiles(nb::module_& module) {
  bind_profile_entry(module);
  module.def("read_profile", read_profile, "path"_a, "Reads what `origami calibrate` wrote: JSON, or a C++ header.");
  module.def(
      "write_profile",
      [](const std::filesystem::path& path, const profile_entries_t& profile) { write_profile(path, profile); },
      "path"_a, "profile"_a, "Writes a C++ header if the name ends in .hpp or .h, and otherwise JSON.");
  module.def(
      "constants_for",
      [](std::string_view generation, const choice_t<family_t>& family, const profile_argument_t& profile,
         std::string_view operation) {
        return copy_constants(
            constants_for(generation, parse_choice<family_t>(family), get_profile(profile), operation));
      },
      "generation"_a, "family"_a, nb::kw_only(), make_profile_keyword(), "operation"_a = base_operation.view(),
      "The constants that the model uses: the profile's, or else the shipped ones.");
}

}  // namespace origami::python
