// Data types, problems, configs and results.
#pragma once

#include "origami/compat/runtime_options.hpp"
#include "origami/hardware/data_type.hpp"
#include "origami/model/family.hpp"
#include "origami/ops/gemm/config.hpp"
#include "origami/ops/gemm/defaults.hpp"
#include "origami/ops/gemm/launch_types.hpp"
#include "origami/ops/gemm/problem.hpp"
