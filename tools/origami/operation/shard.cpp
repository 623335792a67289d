// Compiled once for each value of ORIGAMI_SHARD, so that the operations build in parallel.
#include "operation/adapter.hpp"
#include "origami/operations.hpp"

namespace origami::cli {

template <std::size_t Shard>
void add_shard_operations(std::map<std::size_t, std::unique_ptr<operation_t>>& operations) {
  const auto add_operation = [&operations]<std::size_t Index, class Operation>() {
    if constexpr (Index % shard_count == Shard) {
      operations[Index] = std::make_unique<adapter_t<typename Operation::problem_type>>();
    }
  };
  [&]<class... Operations>(operation_list_t<Operations...>) {
    [&]<std::size_t... Indices>(std::index_sequence<Indices...>) {
      (add_operation.template operator()<Indices, Operations>(), ...);
    }(std::index_sequence_for<Operations...>());
  }(operations_t{});
}

template void add_shard_operations<ORIGAMI_SHARD>(std::map<std::size_t, std::unique_ptr<operation_t>>& operations);

}  // namespace origami::cli
