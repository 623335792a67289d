// The one reader of Triton configs. Python code would take longer to read them than the model takes to rank them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "bindings.hpp"
#include "origami/ops/attention/config.hpp"

namespace origami::python {

/// The keys of SETTING_PATTERNS in origami/_triton.py.
enum class setting_t : std::uint8_t {
  block_m,
  block_n,
  block_k,
  group_m,
  split_k,
  kv_splits,
  packed_heads,
  num_warps,
  num_stages,
  waves_per_eu,
  kpack,
  matrix_instr_nonkdim,
  count
};

/// The settings of one config.
class settings_t {
 public:
  int& operator[](setting_t setting) { return values_[static_cast<std::size_t>(setting)]; }

  /// Raises ValueError if a tile dimension is missing. `source` is the Python config, for the message.
  void apply(config_t& config, nb::handle source) const;
  void apply(attention_config_t& config, nb::handle source) const;

 private:
  [[nodiscard]] int get(setting_t setting) const { return values_[static_cast<std::size_t>(setting)]; }
  [[nodiscard]] int get_tile_dimension(setting_t setting, nb::handle source) const;

  std::array<int, static_cast<std::size_t>(setting_t::count)> values_{};  ///< 0 if not given.
};

class config_reader_t {
 public:
  /// `find_setting(key)` returns the name of the setting that a key of `kwargs` gives, or None. It is called once a
  /// key.
  explicit config_reader_t(nb::callable find_setting) : find_setting_(std::move(find_setting)) {}

  /// Returns a copy of `base` for each triton.Config or dict, with its settings, family_t::triton, and its position in
  /// `configs` as the index. `arguments`, those of the launch, supply the settings that a config lacks.
  template <class Config>
  [[nodiscard]] std::vector<Config> read(nb::handle configs, Config base, const nb::dict& arguments = {}) {
    base.family = family_t::triton;
    const settings_t defaults = read_arguments(arguments);
    std::vector<Config> list;
    list.reserve(nb::len_hint(configs));
    for (const nb::handle config : configs) {
      base.index = list.size();
      read_settings(config, defaults).apply(list.emplace_back(base), config);
    }
    return list;
  }

 private:
  struct cached_key_t {
    nb::object key;
    setting_t setting = setting_t::count;
  };

  [[nodiscard]] settings_t read_arguments(const nb::dict& arguments);
  [[nodiscard]] settings_t read_settings(nb::handle config, settings_t settings);
  void read_kwargs(nb::handle kwargs, settings_t& settings);

  /// setting_t::count for a key that gives no setting.
  [[nodiscard]] setting_t find_setting(nb::handle key);

  static nb::str intern(const char* name) { return nb::steal<nb::str>(PyUnicode_InternFromString(name)); }

  nb::callable find_setting_;
  nb::dict settings_by_key_;
  /// The key at each position of the previous config. Configs of one list share their keys, which saves the look-up.
  std::array<cached_key_t, 32> previous_keys_;
  nb::str kwargs_name_ = intern("kwargs");
  nb::str num_warps_name_ = intern("num_warps");
  nb::str num_stages_name_ = intern("num_stages");
};

}  // namespace origami::python
