// Field tables, and the parsing of CSV rows through them.
#include "origami/io/text/row.hpp"

#include <doctest/doctest.h>

#include "origami/ops/gemm/fields.hpp"

namespace text_row_test {

using namespace origami;
using cells_t = std::vector<std::string_view>;

static_assert(string_to_datatype("fp32") == data_type_t::Float);
static_assert(string_to_datatype("torch.float8_e4m3fnuz") == data_type_t::Float8_fnuz);
static_assert(string_to_datatype("c10::BFloat16") == data_type_t::BFloat16);
static_assert(string_to_datatype("c_xf32_r") == data_type_t::XFloat32);
static_assert(string_to_datatype("f17") == data_type_t::None);
static_assert(string_to_datatype("") == data_type_t::None);
static_assert(text::find_family("triton-blockscale") == family_t::triton);
static_assert(text::find_family("CK blockscale") == family_t::ck_blockscale);
static_assert(!text::find_family("other-blockscale"));

problem_t parse_problem(std::vector<std::string> names, const cells_t& cells) {
  text::header_t header(std::move(names));
  text::parse_context_t context;
  const text::row_parser_t parser(header, text::make_problem_fields<problem_t>(), fields_t<problem_t>::default_problem);
  return parser.parse(cells, context);
}

TEST_CASE("a column named dtype is the input type unless another column gives that") {
  const problem_t aiter = parse_problem({"M", "N", "K", "dtype", "outdtype"}, {"1", "2", "3", "f8", "f16"});
  CHECK(aiter.a_dtype == data_type_t::Float8);
  CHECK(aiter.d_dtype == data_type_t::Half);
  const problem_t camel_case = parse_problem({"M", "N", "K", "DType", "AType"}, {"1", "2", "3", "f16", "f8"});
  CHECK(camel_case == aiter);
  CHECK_THROWS_WITH(parse_problem({"m", "n", "k", "d_type"}, {}), "the header has no column a_type");
}

TEST_CASE("a shared field sets each of its members") {
  const problem_t problem = parse_problem({"m", "n", "k", "type", "MX block"}, {"1", "2", "3", "f4", "32.0"});
  CHECK(problem.a_mx_block_size == 32);
  CHECK(problem.b_mx_block_size == 32);
}

TEST_CASE("every config column parses the text that it formats") {
  text::parse_context_t context;
  for (const auto& field : text::make_config_fields<problem_t>()) {
    const std::string value = field.name == "family" ? "triton" : "7";
    config_t config;
    field.parse(config, value, field.minimum, context);
    CHECK(field.format(config) == value);
  }
}

TEST_CASE("the parse context owns the elements of a list") {
  text::parse_context_t context;
  const auto counts = text::parse_value<std::span<const std::size_t>>("[3, 0, 5]", 0, context);
  const auto shapes = text::parse_value<std::span<const dim3_t>>("1x2x3  0x5x6", 0, context);
  CHECK(text::format_value(counts) == "3 0 5");
  CHECK(text::format_value(shapes) == "1x2x3 0x5x6");
}

}  // namespace text_row_test
