#include <origami/math.hpp>
#include <origami/simulator/tensilelite/formocast_simulator.hpp>

double origami::Formocast::round_bytes(hardware_t::architecture_t architecture, data_type_t type, int element_count) {
  return math::ceiling_math(math::safe_ceil_div(element_count * datatype_to_bits(type), 8),
                            static_cast<double>(hardware_t::get_default_cache_line_bytes(architecture)));
}
