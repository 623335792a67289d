#include "config_reader.hpp"

#include <algorithm>
#include <bitset>

namespace origami::python {
namespace {

constexpr auto setting_count = static_cast<std::size_t>(setting_t::count);

/// In the order of setting_t.
constexpr std::array<std::string_view, setting_count> setting_names{
    "block_m",      "block_n",   "block_k",    "group_m",      "split_k", "kv_splits",
    "packed_heads", "num_warps", "num_stages", "waves_per_eu", "kpack",   "matrix_instr_nonkdim"};

/// What Triton compiles with if num_warps is None.
constexpr int default_num_warps = 4;

/// 0 for None.
int read_count(nb::handle name, nb::handle value) {
  int count = 0;
  if (value.is_none() || (nb::try_cast(value, count) && count >= 0)) return count;
  raise_value_error("a config's {} is {!r}, not a non-negative integer", name, value);
}

}  // namespace

int settings_t::get_tile_dimension(setting_t setting, nb::handle source) const {
  if (get(setting) > 0) return get(setting);
  const nb::object name = nb::cast(setting_names[static_cast<std::size_t>(setting)]).attr("upper")();
  raise_value_error("a config has no {} among its kwargs, or it is 0: {!r}", name,
                    nb::getattr(source, "kwargs", source));
}

void settings_t::apply(config_t& config, nb::handle source) const {
  using enum setting_t;
  const auto get_extent = [&](setting_t setting) {
    return static_cast<std::size_t>(get_tile_dimension(setting, source));
  };
  config.mt = {get_extent(block_m), get_extent(block_n), get_extent(block_k)};
  if (const auto extent = static_cast<std::size_t>(get(matrix_instr_nonkdim))) config.mi = {extent, extent, 0};
  config.target = target_t::triton;
  config.workgroup_mapping = get(group_m);
  config.split_k = get(split_k);
  config.waves = get(num_warps);
  config.stages = get(num_stages);
  config.waves_per_eu = get(waves_per_eu);
  config.occupancy = get(waves_per_eu);  // Clients of AMD's Origami read it back from here.
  config.kpack = get(kpack);
}

void settings_t::apply(attention_config_t& config, nb::handle source) const {
  using enum setting_t;
  config.block_m = get_tile_dimension(block_m, source);
  config.block_n = get_tile_dimension(block_n, source);
  config.kv_splits = std::max(get(kv_splits), 1);
  config.packed_heads = std::max(get(packed_heads), 1);
  config.waves = get(num_warps);
  config.stages = get(num_stages);
  config.waves_per_eu = get(waves_per_eu);
}

setting_t config_reader_t::find_setting(nb::handle key) {
  nb::object index = settings_by_key_.get(key, nb::handle());
  if (!index.is_valid()) {
    const nb::object name = nb::isinstance<nb::str>(key) ? find_setting_(key) : nb::none();
    const auto text = name.is_none() ? std::string_view() : nb::cast<std::string_view>(name);
    index = nb::int_(std::ranges::find(setting_names, text) - setting_names.begin());
    settings_by_key_[key] = index;
  }
  return static_cast<setting_t>(nb::cast<int>(index));
}

settings_t config_reader_t::read_arguments(const nb::dict& arguments) {
  settings_t settings;
  for (const auto [key, value] : arguments) {
    const setting_t setting = find_setting(key);
    // Converting a tensor that happens to have such a name would synchronize with the GPU.
    if (int count = 0; setting != setting_t::count && !nb::hasattr(value, "stride") && nb::try_cast(value, count)) {
      settings[setting] = std::max(count, 0);
    }
  }
  return settings;
}

void config_reader_t::read_kwargs(nb::handle kwargs, settings_t& settings) {
  std::bitset<setting_count> is_read;
  std::size_t position = 0;
  for (const auto [key, value] : nb::borrow<nb::dict>(kwargs)) {
    cached_key_t& previous = previous_keys_[position++ % previous_keys_.size()];
    if (!previous.key.is(key)) previous = {nb::borrow(key), find_setting(key)};
    const setting_t setting = previous.setting;
    if (setting == setting_t::count) continue;
    const int count = read_count(key, value);
    const auto index = static_cast<std::size_t>(setting);
    if (is_read[index] && count != settings[setting]) {
      raise_value_error("two keys of the config {!r} give different values of {}", kwargs, setting_names[index]);
    }
    is_read[index] = true;
    settings[setting] = count;
  }
}

settings_t config_reader_t::read_settings(nb::handle config, settings_t settings) {
  if (nb::isinstance<nb::dict>(config)) {
    read_kwargs(config, settings);
    return settings;
  }
  if (const nb::object warps = nb::getattr(config, num_warps_name_, nb::handle())) {
    settings[setting_t::num_warps] = warps.is_none() ? default_num_warps : read_count(num_warps_name_, warps);
  }
  if (const nb::object stages = nb::getattr(config, num_stages_name_, nb::handle()); stages && !stages.is_none()) {
    settings[setting_t::num_stages] = read_count(num_stages_name_, stages);
  }
  const nb::object kwargs = nb::getattr(config, kwargs_name_);
  read_kwargs(nb::isinstance<nb::dict>(kwargs) ? kwargs : nb::builtins()["dict"](kwargs), settings);
  return settings;
}

void bind_config_reader(nb::module_& module) {
  nb::class_<config_reader_t>(module, "_config_reader_t", "Reads Triton configs.")
      .def(nb::init<nb::callable>(), "find_setting"_a)
      .def(
          "read",
          [](config_reader_t& self, nb::handle config) { return self.read(nb::make_tuple(config), config_t{})[0]; },
          "config"_a);
}

}  // namespace origami::python
