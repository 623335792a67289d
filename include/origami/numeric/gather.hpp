// Reads one member of several structs into the lanes of a Number.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "origami/numeric/lanes.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// A member of 64 bits must be unsigned, and saturates at this value. A smaller one is read as an int32_t.
inline constexpr std::uint64_t max_gathered_value = std::uint64_t{1} << 31U;

template <class Number, class Row, class Lanes>
struct basic_reader_t;

/// `reader(&row_t::outer, &outer_t::inner)` is that member of each of its `rows`, as a Number.
template <class Number, class Row>
struct row_reader_t : basic_reader_t<Number, Row, std::make_index_sequence<lane_count<Number>>> {};

/// The form for a constant expression, whose cost is the count of its function calls.
template <class Number, class Row, std::size_t... Lane>
struct basic_reader_t<Number, Row, std::index_sequence<Lane...>> {
  const Row* rows[sizeof...(Lane)];

  template <class Member, class Owner, class... Inner>
  ORIGAMI_INLINE Number operator()(Member Owner::* member, Inner... inner) const {
    if constexpr (sizeof...(Inner) > 0) {
      return row_reader_t<Number, Member>{{{&(rows[Lane]->*member)...}}}(inner...);
    } else if constexpr (sizeof(Member) == sizeof(std::uint64_t)) {
      return from_floats(
          static_cast<float>(rows[Lane]->*member < max_gathered_value ? rows[Lane]->*member : max_gathered_value)...);
    } else {
      return from_floats(static_cast<float>(static_cast<std::int32_t>(rows[Lane]->*member))...);
    }
  }

  /// The record whose lanes are the rows, each a float_row_t.
  template <class Record>
  [[nodiscard]] ORIGAMI_INLINE Record read_record() const {
    return [this]<std::size_t... Field>(std::index_sequence<Field...>) {
      return Record{read_element(Field)...};
    }(std::make_index_sequence<sizeof(Record) / sizeof(Number)>());
  }

 private:
  [[nodiscard]] ORIGAMI_INLINE Number read_element(std::size_t index) const {
    return from_floats(rows[Lane]->elements[index]...);
  }

  template <class... Floats>
  ORIGAMI_INLINE static Number from_floats(Floats... floats) {
    if constexpr (sizeof...(Floats) == 1) {
      return Number(floats...);
    } else {
      return {std::in_place, typename Number::floats{floats...}};
    }
  }
};

/// At run time the rows are transposed 16 bytes at a time. The compiler shares that work between adjacent members.
template <std::size_t Width, std::size_t Native, class Row, std::size_t... Lane>
  requires(Width > 1 && sizeof(Row) >= 4 * sizeof(float) && std::endian::native == std::endian::little)
struct basic_reader_t<lanes_t<Width, Native>, Row, std::index_sequence<Lane...>> {
  using number_type = lanes_t<Width, Native>;

  const Row* rows[Width];

  template <class... Members>
  ORIGAMI_INLINE number_type operator()(Members... members) const {
    const auto& member = (*rows[0].*....*members);
    const auto offset =
        static_cast<std::size_t>(reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(rows[0]));
    const number_type word = read_word(offset / word_bytes);
    ints value = __builtin_bit_cast(ints, word.values);
    if constexpr (sizeof(member) == sizeof(std::uint64_t)) {
      const ints excess = __builtin_bit_cast(ints, read_word(offset / word_bytes + 1).values) | value >> 31;
      return select_if_equal(convert(excess), 0.F, convert(value), float{max_gathered_value});
    } else {
      if constexpr (sizeof(member) < word_bytes) {
        value <<= static_cast<int>(8 * (word_bytes - sizeof(member) - offset % word_bytes));
        value >>= static_cast<int>(8 * (word_bytes - sizeof(member)));
      }
      return convert(value);
    }
  }

  template <class Record>
  [[nodiscard]] ORIGAMI_INLINE Record read_record() const {
    Record record;
    [&]<std::size_t... Field>(std::index_sequence<Field...>) ORIGAMI_INLINE_LAMBDA {
      (read_quad(reinterpret_cast<number_type*>(&record), get_quad_start(4 * Field)), ...);
    }(std::make_index_sequence<(row_words + 3) / 4>());
    return record;
  }

 private:
  using floats = typename number_type::floats;
  using ints = typename number_type::ints;
  using quad_t = typename simd_t<(Width < 4 ? Width : 4)>::floats;  // Dependent, for device code has no vectors.
  static constexpr std::size_t word_bytes = sizeof(float);
  static constexpr std::size_t row_words = sizeof(Row) / word_bytes;

  /// The first of the four words that are read together with the word at `index`.
  static constexpr std::size_t get_quad_start(std::size_t index) {
    return index / 4 * 4 + 4 <= row_words ? index / 4 * 4 : row_words - 4;
  }

  /// The bits of the word at `index` in each row.
  [[nodiscard]] ORIGAMI_INLINE number_type read_word(std::size_t index) const {
    return transpose(get_quad_start(index), index - get_quad_start(index));
  }

  /// Word `word` of the four from `start`.
  [[nodiscard]] ORIGAMI_INLINE number_type transpose(std::size_t start, std::size_t word) const {
    const number_type first = interleave(load_quads<0>(start), load_quads<1>(start), word >= 2);
    const number_type second = interleave(load_quads<2>(start), load_quads<3>(start), word >= 2);
    return word % 2 == 0 ? shuffle<0, 1, Width, Width + 1>(first, second)
                         : shuffle<2, 3, Width + 2, Width + 3>(first, second);
  }

  /// All four words are read before the first store, which could alias the rows.
  ORIGAMI_INLINE void read_quad(number_type* fields, std::size_t start) const {
    const number_type first = transpose(start, 0);
    const number_type second = transpose(start, 1);
    const number_type third = transpose(start, 2);
    fields[start + 3].values = transpose(start, 3).values;
    fields[start + 2].values = third.values;
    fields[start + 1].values = second.values;
    fields[start].values = first.values;
  }

  ORIGAMI_LANES static number_type convert(const ints& values) {
    return number_type::from_vector(__builtin_convertvector(values, floats));
  }

  /// The four words from `start` of every fourth row from `First`.
  template <std::size_t First>
  [[nodiscard]] ORIGAMI_LANES number_type load_quads(std::size_t start) const {
    return [&]<std::size_t... Quad>(std::index_sequence<Quad...>) ORIGAMI_INLINE_LAMBDA {
      const quad_t quads[] = {load_quad(rows[First + 4 * Quad], start)...};
      floats values;
      number_type::simd::concatenate(values, quads);
      return number_type::from_vector(values);
    }(std::make_index_sequence<Width / 4>());
  }

  ORIGAMI_LANES static quad_t load_quad(const Row* row, std::size_t start) {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attributes from an alias.
    typedef float unaligned_t __attribute__((vector_size(sizeof(quad_t)), aligned(1), may_alias));
    return *reinterpret_cast<const unaligned_t*>(reinterpret_cast<const char*>(row) + start * word_bytes);
  }

  /// The same four indices in each group of four lanes.
  template <std::size_t... Index>
  ORIGAMI_LANES static number_type shuffle(const number_type& lhs, const number_type& rhs) {
    constexpr std::size_t indices[] = {Index...};
    return number_type::template shuffle<(indices[Lane % 4] + Lane / 4 * 4)...>(lhs, rhs);
  }

  ORIGAMI_LANES static number_type interleave(const number_type& lhs, const number_type& rhs, bool is_high) {
    return is_high ? shuffle<2, Width + 2, 3, Width + 3>(lhs, rhs) : shuffle<0, Width, 1, Width + 1>(lhs, rhs);
  }
};

/// One lane of a record of `Size` Numbers.
template <std::size_t Size>
struct float_row_t {
  float elements[Size];
};

/// The reader of one row.
template <class Row>
ORIGAMI_INLINE row_reader_t<float, Row> make_reader(const Row& row) {
  return {{{&row}}};
}

}  // namespace origami::inline ORIGAMI_ABI::detail
