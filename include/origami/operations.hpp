// The list of operations, with their field tables. The command and the Python package serve each one in it.
#pragma once

#include <type_traits>

#include "origami/ops/attention/fields.hpp"
#include "origami/ops/gemm/fields.hpp"
#include "origami/ops/grouped_gemm/fields.hpp"
#include "origami/origami.hpp"

namespace origami::inline ORIGAMI_ABI {

template <operation... Operations>
struct operation_list_t {};

using operations_t =
    operation_list_t<gemm_operation_t, grouped_gemm_operation_t, moe_operation_t, attention_operation_t>;

/// Calls `visit(std::type_identity<Operation>())` for each operation.
template <class Visit>
constexpr void for_each_operation(Visit visit) {
  [&]<class... Operations>(operation_list_t<Operations...>) {
    (visit(std::type_identity<Operations>()), ...);
  }(operations_t{});
}

}  // namespace origami::inline ORIGAMI_ABI
