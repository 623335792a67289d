// Forwards to the caller's copy of AMD's Formocast simulator, which hipBLASLt includes. It is not part of this library.
#pragma once

#ifdef ORIGAMI_FORMOCAST_HEADER
#include ORIGAMI_FORMOCAST_HEADER
#else
#error "Set the CMake option ORIGAMI_FORMOCAST_DIR to a copy of AMD's Origami, and link roc::origami, to use Formocast"
#endif
