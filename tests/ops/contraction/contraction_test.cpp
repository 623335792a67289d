// Foldings against a brute-force contraction, and the choice among them.
#include "origami/contraction.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace {
namespace contraction_test {

using namespace origami;
using doctest::Approx;
using doctest::Contains;

constexpr data_type_t bf16 = data_type_t::BFloat16;
constexpr std::array tiles{config_t{.mt = {32, 32, 64}}, config_t{.mt = {128, 128, 32}},
                           config_t{.mt = {256, 128, 32}}};

using memory_t = std::vector<std::int64_t>;
using indices_t = std::map<int, std::size_t>;

constexpr std::int64_t unwritten = INT64_MIN;

std::size_t compute_offset(const tensor_t& tensor, const indices_t& indices) {
  std::size_t offset = 0;
  for (const tensor_mode_t& mode : tensor.modes) offset += mode.extent > 1 ? indices.at(mode.label) * mode.stride : 0;
  return offset;
}

/// Exactly the tensor's span, so that at() catches any access beyond it.
memory_t allocate_memory(const tensor_t& tensor) {
  std::size_t size = 1;
  for (const tensor_mode_t& mode : tensor.modes) size += (mode.extent - 1) * mode.stride;
  return memory_t(tensor.modes.elements() > 0 ? size : 0, unwritten);
}

template <class Visit>
void for_each_index(std::initializer_list<const tensor_t*> tensors, Visit visit) {
  indices_t extents;
  indices_t indices;
  for (const tensor_t* tensor : tensors) {
    for (const tensor_mode_t& mode : tensor->modes) extents[mode.label] = mode.extent;
  }
  std::size_t count = 1;
  for (const auto& [label, extent] : extents) count *= extent;
  for (std::size_t index = 0; index < count; ++index) {
    std::size_t remainder = index;
    for (const auto& [label, extent] : extents) {
      indices[label] = remainder % extent;
      remainder /= extent;
    }
    visit(indices);
  }
}

memory_t contract_by_brute_force(const contraction_t& contraction, const memory_t& a, const memory_t& b) {
  memory_t d = allocate_memory(contraction.d);
  for_each_index({&contraction.d}, [&](const indices_t& indices) { d.at(compute_offset(contraction.d, indices)) = 0; });
  for_each_index({&contraction.a, &contraction.b}, [&](const indices_t& indices) {
    d.at(compute_offset(contraction.d, indices)) +=
        a.at(compute_offset(contraction.a, indices)) * b.at(compute_offset(contraction.b, indices));
  });
  return d;
}

memory_t permute(const memory_t& source, const tensor_t& from, const tensor_t& to) {
  memory_t copy = allocate_memory(to);
  for_each_index({&to}, [&](const indices_t& indices) {
    copy.at(compute_offset(to, indices)) = source.at(compute_offset(from, indices));
  });
  return copy;
}

/// A BLAS operand, addressed without modes.
struct matrix_t {
  const folded_tensor_t& operand;
  bool is_row_contiguous;

  [[nodiscard]] std::size_t at(std::size_t row, std::size_t column, std::size_t batch_index) const {
    const std::size_t leading = operand.leading_dimension;
    return (is_row_contiguous ? column + row * leading : row + column * leading) + batch_index * operand.batch_stride;
  }

  [[nodiscard]] bool is_legal(std::size_t rows, std::size_t columns) const {
    return operand.leading_dimension >= std::max<std::size_t>(1, is_row_contiguous ? columns : rows);
  }
};

memory_t run_folded(const contraction_t& contraction, const folding_t& folding, layout_t layout, memory_t a,
                    memory_t b) {
  if (folding.a.needs_permutation) a = permute(a, contraction.a, folding.a.tensor);
  if (folding.b.needs_permutation) b = permute(b, contraction.b, folding.b.tensor);
  if (folding.swaps_operands) a.swap(b);
  const problem_t& gemm = folding.problem;
  const auto [m, n, k] = gemm.size;
  const matrix_t left{folding.swaps_operands ? folding.b : folding.a, gemm.a_transpose == transpose_t::T};
  const matrix_t right{folding.swaps_operands ? folding.a : folding.b, gemm.b_transpose == transpose_t::T};
  const matrix_t out{folding.d, layout == layout_t::row_major};
  REQUIRE((left.is_legal(m, k) && right.is_legal(k, n) && out.is_legal(m, n)));
  REQUIRE((gemm.lda == 0 || gemm.lda == left.operand.leading_dimension));
  REQUIRE(gemm.a_dtype == left.operand.tensor.dtype);

  memory_t d = allocate_memory(folding.d.needs_permutation ? folding.d.tensor : contraction.d);
  for (std::size_t index = 0; index < m * n * gemm.batch; ++index) {
    const std::size_t row = index % m;
    const std::size_t column = index / m % n;
    const std::size_t batch_index = index / m / n;
    std::int64_t sum = 0;
    for (std::size_t step = 0; step < k; ++step) {
      sum += a.at(left.at(row, step, batch_index)) * b.at(right.at(step, column, batch_index));
    }
    d.at(out.at(row, column, batch_index)) = sum;
  }
  return folding.d.needs_permutation ? permute(d, folding.d.tensor, contraction.d) : d;
}

bool draw_one_in(unsigned count, std::mt19937& random) { return random() % count == 0; }

/// In any order, with padding and, in an input, broadcasts and diagonals.
tensor_t make_random_tensor(data_type_t dtype, std::vector<tensor_mode_t> modes, bool is_input, std::mt19937& random) {
  if (is_input && !modes.empty() && draw_one_in(12, random)) modes.push_back(modes.front());
  if (draw_one_in(2, random)) std::shuffle(modes.begin(), modes.end(), random);
  tensor_t tensor{.dtype = dtype};
  std::size_t stride = 1;
  for (const tensor_mode_t& mode : modes) {
    stride += draw_one_in(10, random) ? 1U : 0U;
    tensor.modes.push_back({mode.label, mode.extent, is_input && draw_one_in(20, random) ? 0 : stride});
    stride *= std::max<std::size_t>(mode.extent, 1);
  }
  return tensor;
}

/// Up to two modes in each role, with extents of 0 to 3.
contraction_t make_random_contraction(std::mt19937& random) {
  std::map<char, std::vector<tensor_mode_t>> modes;
  int label = 0;
  for (const std::string_view tensor_names : {"ab", "ad", "bd", "abd"}) {
    for (auto count = tensor_names == "abd" && draw_one_in(2, random) ? 0 : random() % 3; count > 0; --count) {
      const std::size_t extent = draw_one_in(40, random) ? 0 : 1 + (random() % 5 + 1) / 2;
      ++label;
      for (const char tensor_name : tensor_names) modes[tensor_name].push_back({label, extent});
    }
  }
  return {make_random_tensor(bf16, modes['a'], true, random),
          make_random_tensor(data_type_t::Half, modes['b'], true, random),
          make_random_tensor(data_type_t::Float, modes['d'], false, random)};
}

/// The letters of m, n, k and the batch, the transposes, and the tensors that are permuted.
std::string summarize(const folding_t& folding) {
  std::string text;
  for (const mode_list_t& modes : {folding.m_modes, folding.n_modes, folding.k_modes, folding.batch_modes}) {
    for (const tensor_mode_t& mode : modes) text += static_cast<char>(mode.label);
    text += '|';
  }
  for (const transpose_t transpose : {folding.problem.a_transpose, folding.problem.b_transpose}) {
    text += transpose == transpose_t::T ? 'T' : 'N';
  }
  return text + (folding.a.needs_permutation ? " A" : "") + (folding.b.needs_permutation ? " B" : "") +
         (folding.d.needs_permutation ? " D" : "");
}

std::vector<folding_t> list_foldings(const contraction_t& contraction, layout_t layout = layout_t::column_major) {
  std::vector<folding_t> all;
  for_each_folding(contraction, layout, [&all](const folding_t& folding) { all.push_back(folding); });
  return all;
}

contraction_t make_small_contraction(std::string_view equation, layout_t layout = layout_t::column_major) {
  return einsum(equation, {{'a', 2}, {'b', 3}, {'c', 5}, {'k', 7}, {'l', 11}, {'z', 13}, {'u', 1}}, bf16, layout);
}

TEST_CASE("every folding computes the contraction, and writes nothing else") {
  std::mt19937 random(5);
  std::map<std::string, int> counts;
  for (int trial = 0; trial < 1000; ++trial) {
    CAPTURE(trial);
    const contraction_t contraction = make_random_contraction(random);
    memory_t a = allocate_memory(contraction.a);
    memory_t b = allocate_memory(contraction.b);
    for (memory_t* input : {&a, &b}) std::generate(input->begin(), input->end(), [&] { return random() % 1000; });
    const memory_t expected = contract_by_brute_force(contraction, a, b);
    const layout_t layout = trial % 2 == 0 ? layout_t::column_major : layout_t::row_major;
    const std::vector<folding_t> all = list_foldings(contraction, layout);
    REQUIRE(!all.empty());
    for (const folding_t& folding : all) {
      REQUIRE(run_folded(contraction, folding, layout, a, b) == expected);
      counts["in place"] += folding.copy_bytes() == 0;
      counts["swapped"] += folding.swaps_operands;
      counts["A permuted"] += folding.a.needs_permutation;
      counts["B permuted"] += folding.b.needs_permutation;
      counts["D permuted"] += folding.d.needs_permutation;
      counts["an input repeated"] += folding.problem.batch > 1 && folding.b.batch_stride == 0;
      counts["empty"] += folding.problem.size.mnk() == 0;
    }
  }
  for (const auto& kind : counts) CHECK_MESSAGE(kind.second >= 20, kind.first);
}

TEST_CASE("a contraction is folded in place if its strides allow it") {
  for (const auto& [equation, expected] : std::map<std::string, std::string>{
           {"ak,kc->ac", "a|c|k||NN"},
           {"ka,ck->ac", "a|c|k||TT"},
           {"kab,kc->abc", "ab|c|k||TN"},
           {"ak,kc->ca", "c|a|k||TT"},
           {"aklz,klcz->acz", "a|c|kl|z|NN"},
           {"azk,kzc->azc", "a|c|k|z|NN"},
           {"akb,kc->abc", "a|c|k|b|NN"},
           {"ak,bkc->abc", "a|b|k|c|NT"},
           {"auk,kc->cua", "c|a|k||TT"},
           {"ak,k->a", "a||k||NN"},
           {"k,k->", "||k||TN"},
           {"kka,kc->ac", "a|c|k||TN A"},
           {" ck , ka ", "a|c|k||TT"},
       }) {
    const std::vector<folding_t> all = list_foldings(make_small_contraction(equation));
    CHECK(summarize(fold(make_small_contraction(equation))) == expected);
    CHECK((all.size() == 1 || all.back().problem.batch > 1));
  }
  CHECK(summarize(fold(make_small_contraction("abk,kc->abc", layout_t::row_major))) == "c|ba|k||NN");
  CHECK(summarize(fold(make_small_contraction("abk,kc->abc", layout_t::row_major), layout_t::row_major)) ==
        "ba|c|k||TT");
}

TEST_CASE("where strides forbid folding, the smaller tensor is permuted") {
  CHECK(summarize(fold(make_small_contraction("kla,lkc->ac"))) == "a|c|lk||TN A");
  CHECK(summarize(fold(make_small_contraction("klc,lka->ca"))) == "c|a|kl||TN B");
  CHECK(summarize(fold(make_small_contraction("kaz,kcz->zac"))) == "a|c|k|z|TN D");
  CHECK(fold(make_small_contraction("kla,lkc->ac")).copy_bytes() == 7 * 11 * 2 * 2);
}

TEST_CASE("hipTensor's arrays describe a tensor, padding included") {
  const std::vector<std::int32_t> labels{1000, -3};
  const std::vector<std::int64_t> extents{100, 50};
  const folding_t folding = fold({.a = make_tensor(bf16, labels, extents, std::vector<std::int64_t>{1, 128}),
                                  .b = make_tensor(bf16, {-3, 7}, {50, 20}),
                                  .d = make_tensor(data_type_t::Float, {1000, 7}, {100, 20}),
                                  .mi_dtype = bf16,
                                  .num_cus = 40});
  CHECK(folding.problem == problem_t{.size = {100, 20, 50},
                                     .num_cus = 40,
                                     .a_dtype = bf16,
                                     .b_dtype = bf16,
                                     .c_dtype = data_type_t::Float,
                                     .d_dtype = data_type_t::Float,
                                     .mi_dtype = bf16,
                                     .lda = 128});
  CHECK(folding.a.leading_dimension == 128);
  CHECK(folding.copy_bytes() == 0);
  CHECK(make_tensor(bf16, "ak", {2, 7}).modes[1].stride == 2);
  CHECK(einsum("ak,kc", std::map<char, int>{{'a', 2}, {'c', 5}, {'k', 7}}, bf16).d.bytes() == 20);
}

constexpr contraction_t transposed_k_modes =
    einsum("kla,lkc->ac", {{'a', 4096}, {'c', 512}, {'k', 64}, {'l', 64}}, bf16);

TEST_CASE("the latency is the GEMM's and the permutation's, at compile time too") {
  constexpr contraction_result_t best = select_contraction(transposed_k_modes, gpus::mi300x, tiles);
  static_assert(best.folding.b.needs_permutation && !best.folding.a.needs_permutation);
  static_assert(best.a_permutation_latency == 0 && best.b_permutation_latency > 0 && best.d_permutation_latency == 0);
  const prediction_result_t gemm = select_config(best.folding.problem, gpus::mi300x, tiles);
  CHECK(best.config == gemm.config);
  CHECK(best.latency == gemm.latency + best.b_permutation_latency);
  CHECK(select_contraction(transposed_k_modes, gpus::mi300x, std::vector(tiles.begin(), tiles.end())).latency ==
        best.latency);
}

TEST_CASE("a free mode becomes the batch only where that is faster than a permutation") {
  const auto select_folding = [](std::size_t a, std::size_t b) {
    const contraction_t contraction = einsum("akb,kc->abc", {{'a', a}, {'b', b}, {'c', 512}, {'k', 512}}, bf16);
    return summarize(select_contraction(contraction, gpus::mi300x, tiles).folding);
  };
  CHECK(select_folding(32768, 2) == "a|c|k|b|NN");
  CHECK(select_folding(2, 32768) == "ab|c|k||TN A");
}

TEST_CASE("Triton's kernels get a row-major D") {
  const config_t triton{.mt = {64, 64, 64}, .target = target_t::triton};
  CHECK(select_contraction(make_small_contraction("ak,kc->ac"), gpus::h200, {triton}).folding.swaps_operands);
  CHECK_THROWS_WITH(select_contraction(make_small_contraction("ak,kc->ac"), gpus::h200, {triton, tiles[0]}),
                    Contains("only some"));
}

TEST_CASE("a permutation costs a launch and the cache lines that it accesses") {
  const std::array profile{profile_entry_t{
      .generation = "cdna3", .constants = {.dram_efficiency = 0.5F, .dram_write_cost = 2, .launch_ns = 1000}}};
  const hardware_t& gpu = gpus::mi300x;
  constexpr double tensor_bytes = 1024 * 1024 * 2;
  const tensor_t packed = make_tensor(bf16, "ba", {1024, 1024});
  const auto count_transferred_tensors = [&](const tensor_t& from, const tensor_t& to) {
    const double ns = permutation_latency(from, to, gpu, family_t::generic, profile) / gpu.compute_clock_ghz;
    return Approx((ns - 1000) * gpu.dram_gb_per_s * 0.5 / tensor_bytes);
  };
  const auto make_strided_tensor = [](std::size_t a, std::size_t b) {
    return make_tensor(bf16, "ab", {1024, 1024}, {a, b});
  };
  CHECK(count_transferred_tensors(make_strided_tensor(1, 1024), packed) == 1 + 2);
  CHECK(count_transferred_tensors(make_strided_tensor(1, 5000), packed) == 1 + 2);
  CHECK(count_transferred_tensors(make_strided_tensor(3, 3072), packed) == 3 + 2);
  CHECK(count_transferred_tensors(packed, make_strided_tensor(3, 3072)) == 1 + 2 * 3);
  CHECK(count_transferred_tensors(make_strided_tensor(1000, 1024000), packed) == 64 + 2);
  CHECK(count_transferred_tensors(make_strided_tensor(1, 0), packed) == 1.0 / 1024 + 2);
}

TEST_CASE("FP64 is selected only where the GPU has it") {
  const contraction_t contraction = einsum("ak,kc", {{'a', 512}, {'c', 512}, {'k', 512}}, data_type_t::Double);
  const config_t tile{.mt = {64, 64, 16}};
  CHECK(select_contraction(contraction, gpus::mi300x, {tile}).latency < DBL_MAX);
  hardware_t gpu_without_f64 = gpus::mi300x;
  gpu_without_f64.isa.instructions = {};
  gpu_without_f64.isa.vector_f64_flops = 0;
  CHECK_THROWS_WITH(select_contraction(contraction, gpu_without_f64, {tile}), Contains("f64"));
}

TEST_CASE("a contraction that is invalid throws an error that names the cause") {
  for (const auto& invalid : std::map<std::string, const char*>{
           {"", "must have two inputs"},
           {"ak->a", "must have two inputs"},
           {"ak,kc,cb->ab", "must have two inputs"},
           {"...k,kc->...c", "has an ellipsis"},
           {"ak,kc>ac", "see character 6"},
           {"ak,kc->a,c", "and one output"},
           {"ak,kq->aq", "mode 'q' is given no extent"},
           {"ak,kc->acb", "mode 'b' is only in D"},
           {"abk,kc->ac", "mode 'b' is only in A"},
           {"ak,kc->aac", "mode 'a' is in D twice"},
       }) {
    CHECK_THROWS_WITH(fold(make_small_contraction(invalid.first)), Contains(invalid.second));
  }
  CHECK_THROWS_WITH(einsum("k,k", {{'k', 2}, {'k', 3}}, bf16), Contains("two extents, 2 and 3"));
  CHECK_THROWS_WITH(einsum(std::string(33, 'k') + ",k", {{'k', 1}}, bf16), Contains("over 32 modes"));
  CHECK_THROWS_WITH(fold(einsum("k,k", {{'k', 2}}, data_type_t::None)), Contains("tensor A has no dtype"));
  CHECK_THROWS_WITH(fold(einsum("kl,kl", {{'k', 1ULL << 40U}, {'l', 1ULL << 40U}}, bf16)), Contains("past 2^56"));
  CHECK_THROWS_WITH(make_tensor(bf16, "ab", {2}), Contains("2 modes are given 1 extents"));
  CHECK_THROWS_WITH(make_tensor(bf16, "ab", {2, 2}, {1}), Contains("2 modes are given 1 strides"));
  CHECK_THROWS_WITH(make_tensor(bf16, {5}, {2}, std::array{-1}), Contains("mode 5 has a negative stride, -1"));

  contraction_t contraction = make_small_contraction("ak,kc->ac");
  contraction.d = make_tensor(bf16, "ac", {2, 6});
  CHECK_THROWS_WITH(fold(contraction), Contains("mode 'c' has extent 5, but 6 in D"));
  contraction.d = make_tensor(bf16, "ac", {2, 5}, {1, 1});
  CHECK_THROWS_WITH(fold(contraction), Contains("D overlaps itself"));
}

}  // namespace contraction_test
}  // namespace
