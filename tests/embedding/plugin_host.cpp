// Loads copies of plugin.cpp into one process, uses them and unloads them.
// usage: plugin_host FIRST SAME_VERSION OTHER_VERSION
#include <dlfcn.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace {

void require(bool condition, const char* message) {
  if (condition) return;
  std::fprintf(stderr, "%s\n", message);
  std::exit(1);
}

struct plugin_t {
  void* handle;

  plugin_t(const char* path, int scope) : handle(dlopen(path, RTLD_NOW | scope)) { require(handle, dlerror()); }

  [[nodiscard]] double select_latency(std::size_t extent) const {
    return reinterpret_cast<double (*)(std::size_t)>(dlsym(handle, "select_latency"))(extent);
  }

  [[nodiscard]] const void* get_table_address() const {
    return reinterpret_cast<const void* (*)()>(dlsym(handle, "get_table_address"))();
  }

  [[nodiscard]] bool throws_error(std::size_t extent) const {
    try {
      static_cast<void>(select_latency(extent));
    } catch (const std::runtime_error&) {
      return true;
    }
    return false;
  }
};

}  // namespace

int main(int count, char** paths) {
  require(count == 4, "three libraries are needed");
  for (const int scope : {RTLD_LOCAL, RTLD_GLOBAL}) {
    const std::array plugins{plugin_t(paths[1], scope), plugin_t(paths[2], scope), plugin_t(paths[3], scope)};
    const double expected = plugins[0].select_latency(4096);
    require(plugins[0].get_table_address() != plugins[2].get_table_address(), "two versions share a table");
    if (scope == RTLD_GLOBAL) {
      require(plugins[0].get_table_address() == plugins[1].get_table_address(),
              "the copies share nothing, so cannot clash");
    }
    // Each is used after those before it are closed. The last stays until the process exits.
    for (const plugin_t& plugin : plugins) {
      require(plugin.select_latency(4096) == expected, "two copies disagree");
      require(plugin.throws_error(SIZE_MAX), "an error did not reach the host");
      if (&plugin != &plugins.back()) dlclose(plugin.handle);
    }
  }
}
