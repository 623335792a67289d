// The model's Number for calibration: lanes that record how they were computed, for reverse-mode differentiation.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "origami/numeric/lanes.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Lanes>
class tape_t {
 public:
  /// The operand of a derivative that is not propagated.
  static constexpr std::uint32_t no_node = 0;

  struct node_t {
    Lanes value;
    Lanes lhs_derivative = 0.F;
    Lanes rhs_derivative = 0.F;
    /// The derivative of the loss by each lane: set it for the results, and read it after propagate().
    Lanes adjoint = 0.F;
    std::uint32_t lhs = no_node;
    std::uint32_t rhs = no_node;
    bool is_variable = false;  ///< Whether it depends on an input.
  };

  void clear() { size_ = 1; }

  [[gnu::always_inline]] std::uint32_t record(const node_t& node) {
    if (size_ == capacity_) grow();
    // Member by member: a copy of the whole struct would load across several stores, and stall on each call.
    node_t& slot = nodes_[size_];
    slot.value = node.value;
    slot.lhs_derivative = node.lhs_derivative;
    slot.rhs_derivative = node.rhs_derivative;
    slot.adjoint = node.adjoint;
    slot.lhs = node.lhs;
    slot.rhs = node.rhs;
    slot.is_variable = node.is_variable;
    return size_++;
  }

  node_t& operator[](std::uint32_t index) { return nodes_[index]; }

  /// The index of the next node.
  [[nodiscard]] std::uint32_t size() const { return size_; }

  /// Propagates the adjoints of the nodes from `first` on, and removes those nodes.
  void propagate(std::uint32_t first) {
    node_t* const nodes = nodes_.data();
    for (std::uint32_t index = size_; index-- > first;) {
      const node_t& node = nodes[index];
      if (node.lhs != no_node) nodes[node.lhs].adjoint = nodes[node.lhs].adjoint + node.adjoint * node.lhs_derivative;
      if (node.rhs != no_node) nodes[node.rhs].adjoint = nodes[node.rhs].adjoint + node.adjoint * node.rhs_derivative;
    }
    size_ = first;
  }

 private:
  [[gnu::noinline]] void grow() {
    capacity_ *= 2;
    nodes_.resize(capacity_);
  }

  std::uint32_t size_ = 1;
  std::uint32_t capacity_ = 1;
  std::vector<node_t> nodes_ = std::vector<node_t>(capacity_);
};

/// A node of a tape, or a scalar constant. It fits two registers and no operation is inlined, so the model compiles to
/// a plain sequence of calls. With the lanes as a member, the temporaries took several times as long to compile.
template <class Lanes>
class taped_t {
 public:
  taped_t() = default;
  // NOLINTNEXTLINE(*-explicit-constructor): the model mixes in plain numbers.
  [[gnu::always_inline]] taped_t(float constant) : index_(std::bit_cast<std::uint32_t>(constant)) {}

  /// A value by which the loss is differentiated.
  [[gnu::noinline]] static taped_t make_input(float value, tape_t<Lanes>& tape) {
    return {&tape, tape.record({.value = value, .is_variable = true})};
  }

  /// `tape` may be null if all lanes of `value` are equal.
  [[gnu::noinline]] static taped_t make_constant(const Lanes& value, tape_t<Lanes>* tape) {
    return tape == nullptr ? taped_t(value[0]) : taped_t(tape, tape->record({.value = value}));
  }

  [[nodiscard, gnu::always_inline]] Lanes get_value() const {
    return tape_ == nullptr ? Lanes(std::bit_cast<float>(index_)) : (*tape_)[index_].value;
  }

  /// Requires a value that depends on an input.
  [[nodiscard]] Lanes& get_adjoint() const { return (*tape_)[index_].adjoint; }

  [[gnu::noinline]] friend taped_t operator+(taped_t lhs, taped_t rhs) {
    return derive(lhs.get_value() + rhs.get_value(), lhs, 1.F, rhs, 1.F);
  }

  [[gnu::noinline]] friend taped_t operator-(taped_t lhs, taped_t rhs) {
    return derive(lhs.get_value() - rhs.get_value(), lhs, 1.F, rhs, -1.F);
  }

  [[gnu::noinline]] friend taped_t operator*(taped_t lhs, taped_t rhs) {
    return derive(lhs.get_value() * rhs.get_value(), lhs, rhs.get_value(), rhs, lhs.get_value());
  }

  [[gnu::noinline]] friend taped_t operator/(taped_t lhs, taped_t rhs) {
    const Lanes quotient = lhs.get_value() / rhs.get_value();
    const Lanes reciprocal = 1.F / rhs.get_value();
    return derive(quotient, lhs, reciprocal, rhs, 0.F - quotient * reciprocal);
  }

  [[gnu::noinline]] friend taped_t select_if_less(taped_t lhs, taped_t rhs, taped_t then, taped_t otherwise) {
    return select(select_if_less(lhs.get_value(), rhs.get_value(), 1.F, 0.F), get_tape(lhs, rhs), then, otherwise);
  }

  [[gnu::noinline]] friend taped_t select_if_equal(taped_t lhs, taped_t rhs, taped_t then, taped_t otherwise) {
    return select(select_if_equal(lhs.get_value(), rhs.get_value(), 1.F, 0.F), get_tape(lhs, rhs), then, otherwise);
  }

  [[gnu::noinline]] friend taped_t max(taped_t lhs, taped_t rhs) { return select_if_less(rhs, lhs, lhs, rhs); }
  [[gnu::noinline]] friend taped_t min(taped_t lhs, taped_t rhs) { return select_if_less(lhs, rhs, lhs, rhs); }
  [[gnu::noinline]] friend taped_t ceil(taped_t number) {
    return make_constant(ceil(number.get_value()), number.tape_);
  }
  [[gnu::noinline]] friend taped_t floor(taped_t number) {
    return make_constant(floor(number.get_value()), number.tape_);
  }
  [[gnu::noinline]] friend taped_t mask_bits(taped_t number, std::int32_t mask) {
    return make_constant(mask_bits(number.get_value(), mask), number.tape_);
  }
  [[gnu::noinline]] friend bool any_positive(taped_t number) { return any_positive(number.get_value()); }
  [[gnu::noinline]] friend float get_first_lane(taped_t number) { return get_first_lane(number.get_value()); }

  [[gnu::noinline]] friend taped_t approx_sqrt(taped_t number) {
    const Lanes root = approx_sqrt(number.get_value());
    return derive(root, number, 0.5F / root, 0.F, 0.F);
  }

 private:
  taped_t(tape_t<Lanes>* tape, std::uint32_t index) : tape_(tape), index_(index) {}

  static tape_t<Lanes>* get_tape(taped_t lhs, taped_t rhs) { return lhs.tape_ != nullptr ? lhs.tape_ : rhs.tape_; }

  [[nodiscard, gnu::always_inline]] std::uint32_t get_variable_node() const {
    return tape_ != nullptr && (*tape_)[index_].is_variable ? index_ : tape_t<Lanes>::no_node;
  }

  /// `tape` is that of the comparison which gave `flag`.
  [[gnu::always_inline]] static taped_t select(const Lanes& flag, tape_t<Lanes>* tape, taped_t then,
                                               taped_t otherwise) {
    if (!any_positive(flag)) return otherwise;
    if (!any_positive(1.F - flag)) return then;
    return record(*tape, select_if(flag, then.get_value(), otherwise.get_value()), then, flag, otherwise, 1.F - flag);
  }

  [[gnu::always_inline]] static taped_t derive(const Lanes& value, taped_t lhs, const Lanes& lhs_derivative,
                                               taped_t rhs, const Lanes& rhs_derivative) {
    tape_t<Lanes>* const tape = get_tape(lhs, rhs);
    return tape == nullptr ? taped_t(value[0]) : record(*tape, value, lhs, lhs_derivative, rhs, rhs_derivative);
  }

  [[gnu::always_inline]] static taped_t record(tape_t<Lanes>& tape, const Lanes& value, taped_t lhs,
                                               const Lanes& lhs_derivative, taped_t rhs, const Lanes& rhs_derivative) {
    const std::uint32_t lhs_node = lhs.get_variable_node();
    const std::uint32_t rhs_node = rhs.get_variable_node();
    const bool is_variable = (lhs_node | rhs_node) != tape_t<Lanes>::no_node;
    return {&tape, tape.record({value, lhs_derivative, rhs_derivative, 0.F, lhs_node, rhs_node, is_variable})};
  }

  tape_t<Lanes>* tape_ = nullptr;  ///< Null for a scalar constant.
  std::uint32_t index_ = 0;        ///< Of the node; for a scalar constant, its bits.
};

}  // namespace origami::inline ORIGAMI_ABI::detail
