// The grid and the reduction of a Stream-K kernel, under the names of AMD's Origami.
#pragma once

#include "origami/compat/streamk.hpp"
#include "origami/hardware.hpp"
#include "origami/types.hpp"
