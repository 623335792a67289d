// Winners without times order kernels, but leave the scale of their predictions free. An anchor fixes that scale.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "origami/calibrate/sample_group.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The samples of another group, which must outlive it, with what `reference` predicts as their `anchor_ns`.
class anchored_group_t final : public sample_group_t {
 public:
  anchored_group_t(const sample_group_t& group, std::span<const constants_t> reference) : group_(&group) {
    samples = group.samples;
    knows_only_winner = group.knows_only_winner;
    const std::vector<float> times_ns = group.predict(reference);
    for (std::size_t index = 0; index < samples.size(); ++index) samples[index].anchor_ns = times_ns[index];
  }

  [[nodiscard]] std::vector<float> predict(std::span<const constants_t> constants) const override {
    return group_->predict(constants);
  }

  void add_gradient(std::span<const constants_t> constants, std::span<const double> derivatives,
                    std::span<gradient_t> gradients, tape_t<native_lanes_t>& tape) const override {
    group_->add_gradient(constants, derivatives, gradients, tape);
  }

 private:
  const sample_group_t* group_;
};

}  // namespace origami::inline ORIGAMI_ABI::detail
