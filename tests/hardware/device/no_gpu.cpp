// Queries the real runtime, with one include and no macro.
#include <origami/hardware.hpp>

int main() {
  try {
    origami::hardware_t::get_hardware_for_device(0).print();
  } catch (const std::runtime_error& failure) {
    std::puts(failure.what());
  }
}
