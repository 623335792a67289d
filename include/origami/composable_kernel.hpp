// Configs for the kernels that a Composable Kernel user already has.
#pragma once

#include "origami/compat/ck_tile_config.hpp"
#include "origami/compat/ck_type_string.hpp"
