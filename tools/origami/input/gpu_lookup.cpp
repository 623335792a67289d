#include "input/gpu_lookup.hpp"

#include <algorithm>
#include <deque>
#include <format>
#include <map>
#include <string>
#include <utility>

#include "origami/gpu_io.hpp"
#include "output/messages.hpp"

namespace origami::cli {

const hardware_t& get_gpu(std::string_view name, std::size_t cus) {
  constexpr std::size_t max_cus = 4096;
  constexpr std::size_t max_cached_names = 4096;
  static std::deque<hardware_t> gpus;
  static std::map<std::pair<std::string, std::size_t>, const hardware_t*> by_name;
  const std::pair key(std::string(name), cus);
  if (const auto cached = by_name.find(key); cached != by_name.end()) return *cached->second;

  if (cus > max_cus) throw error(std::format("cus {} exceeds the limit of {}", cus, max_cus));
  const loaded_gpu_t loaded = load_gpu(name, cus);
  const auto match = std::ranges::find(gpus, loaded.gpu);
  if (match == gpus.end()) std::ranges::for_each(loaded.notes, print_note);
  const hardware_t& stored = match != gpus.end() ? *match : gpus.emplace_back(loaded.gpu);
  if (by_name.size() < max_cached_names) by_name[key] = &stored;
  return stored;
}

}  // namespace origami::cli
