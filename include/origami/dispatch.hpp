// Selects at run time among kernels that are known at compile time, and passes the winner as a constant.
#pragma once

#include <cstddef>

#include "origami/select.hpp"
#include "origami/select/dispatch.hpp"

namespace origami::inline ORIGAMI_ABI {

/// Calls `launch(chosen)` with the kernel that select_config picks. It allocates nothing.
template <bounded_list_t Kernels, class Problem = problem_t, class Launch>
constexpr decltype(auto) dispatch(const Problem& problem, const hardware_t& gpu, Launch&& launch,
                                  profile_t profile = {}) {
  return dispatch_index<Kernels>(select_index(problem, gpu, Kernels, profile).index, launch);
}

/// The prepared form of dispatch, for many sizes of one type and layout. Threads may share it.
template <bounded_list_t Kernels, class Problem = problem_t>
class dispatcher_t {
 public:
  using size_type = typename Problem::operation::size_type;

  constexpr dispatcher_t(const Problem& problem, const hardware_t& gpu, profile_t profile = {})
      : selector_(problem, gpu, Kernels, profile) {}

  template <class Launch>
  constexpr decltype(auto) operator()(const size_type& size, std::size_t batch, Launch&& launch) const {
    return dispatch_index<Kernels>(selector_.select_index(size, batch).index, launch);
  }

  template <class Launch>
  constexpr decltype(auto) operator()(const size_type& size, Launch&& launch) const {
    return dispatch_index<Kernels>(selector_.select_index(size).index, launch);
  }

  template <std::same_as<Problem> Given, class Launch>
  constexpr decltype(auto) operator()(const Given& problem, Launch&& launch) const {
    return dispatch_index<Kernels>(selector_.select_index(problem).index, launch);
  }

 private:
  basic_selector_t<typename Problem::operation> selector_;
};

}  // namespace origami::inline ORIGAMI_ABI
