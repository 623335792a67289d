// The whole library.
#pragma once

#if __cplusplus < 202002L
#error "Origami requires C++20: compile with -std=c++20 or later"
#else
#include "origami/attention.hpp"
#include "origami/candidates.hpp"
#include "origami/composable_kernel.hpp"
#include "origami/contraction.hpp"
#include "origami/dispatch.hpp"
#include "origami/gemm.hpp"
#include "origami/hardware.hpp"
#include "origami/kernel_set.hpp"
#include "origami/launch.hpp"
#include "origami/logger.hpp"
#include "origami/model.hpp"
#include "origami/moe.hpp"
#include "origami/select.hpp"
#include "origami/target.hpp"
#include "origami/types.hpp"
#include "origami/version.hpp"
#endif
