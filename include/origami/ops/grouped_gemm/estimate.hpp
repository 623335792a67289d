// What explain() adds for a grouped problem.
#pragma once

#include "origami/model/estimate.hpp"

namespace origami::inline ORIGAMI_ABI {

struct grouped_estimate_t : estimate_t {
  double active_groups = 0;  ///< Groups that have any output.
  double padding_waste = 0;  ///< The share of the tiles' multiply-adds that lies outside the groups.
};

/// Without group sizes, the counts are expectations.
struct moe_estimate_t : estimate_t {
  double active_experts = 0;  ///< Experts that have any row.
  double row_tiles = 0;       ///< The sum over experts of ceil(rows / block_m).
  double padding_waste = 0;   ///< The share of the tiles' rows that is padding.
};

}  // namespace origami::inline ORIGAMI_ABI
