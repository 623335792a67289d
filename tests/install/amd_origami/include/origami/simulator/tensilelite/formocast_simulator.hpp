// A mock of AMD's Formocast, with the same dependencies on the rest of Origami.
#pragma once

#include <origami/origami_export.h>

#include <origami/hardware.hpp>
#include <origami/types.hpp>

namespace origami {

class ORIGAMI_EXPORT Formocast {
 public:
  static double round_bytes(hardware_t::architecture_t architecture, data_type_t type, int element_count);
};

}  // namespace origami
