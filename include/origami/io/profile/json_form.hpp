// A profile as JSON: {"origami_profile": 2, "entries": [{"generation": ..., "family": ..., "constants": {...}}]}.
#pragma once

#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "origami/io/profile/rules.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

using json_t = nlohmann::ordered_json;

inline std::string profile_to_json(profile_t profile) {
  json_t entries = json_t::array();
  for (const profile_entry_t& entry : profile) {
    json_t& object = entries.emplace_back(json_t{{"generation", entry.generation.view()}});
    if (!is_device_entry(entry)) object["family"] = name_of(entry.family);
    if (entry.operation != base_operation) object["operation"] = entry.operation.view();
    json_t& constants = object["constants"] = json_t::object();
    // Widened through text, 0.9F stays 0.9.
    for_each_set_constant(entry.constants, [&](const std::string& name, float value) {
      constants[name] = json_t::parse(format_shortest(value));
    });
  }
  return json_t{{"origami_profile", profile_format}, {"entries", entries}}.dump(2) + "\n";
}

/// Rejects a repeated key, of which the parser would keep only the last, and what is too large to be a profile.
inline json_t parse_json_strictly(std::string_view text) {
  std::vector<std::set<std::string>> keys;
  int events = 0;
  const auto check_event = [&keys, &events](int depth, json_t::parse_event_t event, const json_t& parsed) {
    using enum json_t::parse_event_t;
    if (depth > 16) throw_error("the JSON is nested more than 16 deep");
    if (++events > 50'000) throw_error("the JSON has too many values to be a profile");
    if (event == object_start) keys.emplace_back();
    if (event == object_end) keys.pop_back();
    if (event != key) return true;
    if (!keys.back().insert(parsed.get<std::string>()).second) throw_error(parsed.dump(), " is given twice");
    return true;
  };
  try {
    return json_t::parse(text, check_event, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const json_t::exception& failure) {
    const std::string_view message = failure.what();
    throw_error("not valid JSON: ", message.substr(message.find(' ') + 1, 300));
  }
}

inline const json_t& get_json_member(const json_t& object, std::string_view key, std::string_view type) {
  if (!object.contains(key)) throw_error("\"", key, "\" is missing");
  const json_t& value = object[key];
  if (value.type_name() != type)
    throw_error("\"", key, "\" must be a JSON ", type, ", not ", value.dump().substr(0, 60));
  return value;
}

inline profile_entry_t parse_json_entry(const json_t& object) {
  const auto get_text = [&](std::string_view key) { return get_json_member(object, key, "string").get<std::string>(); };
  profile_entry_t entry{std::string_view(get_text("generation")), family_t::none, {}};
  if (object.contains("family")) entry.family = parse_family_name(get_text("family"));
  if (object.contains("operation")) entry.operation = std::string_view(get_text("operation"));
  const json_t& constants = get_json_member(object, "constants", "object");
  for (const auto& constant : constants.items()) {
    set_constant(entry.constants, constant.key(), get_json_member(constants, constant.key(), "number").get<double>());
  }
  return entry;
}

inline std::vector<profile_entry_t> profile_from_json(std::string_view text) {
  const json_t document = parse_json_strictly(text);
  check_format(get_json_member(document, "origami_profile", "number").get<double>());
  std::vector<profile_entry_t> profile;
  for (const json_t& entry : get_json_member(document, "entries", "array")) profile.push_back(parse_json_entry(entry));
  check_profile(profile);
  return profile;
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
