// The `profile` argument of the calls that predict.
#pragma once

#include "bindings.hpp"
#include "origami/model/constants.hpp"

namespace origami::python {

using profile_entries_t = std::vector<profile_entry_t>;
using profile_argument_t = std::optional<profile_entries_t>;

inline auto make_profile_keyword() { return "profile"_a = nb::none(); }

/// The argument or, if it is None, the file that ORIGAMI_PROFILE names, if any. The result stays valid as long as the
/// argument does.
profile_t get_profile(const profile_argument_t& argument = std::nullopt);

}  // namespace origami::python
