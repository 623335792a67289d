// A record is a struct template whose members are all Numbers, so that it can be processed as an array of them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "origami/numeric/scalar.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <template <class> class Record>
inline constexpr std::size_t field_count = sizeof(Record<float>) / sizeof(float);

template <template <class> class Record, class Number>
ORIGAMI_INLINE auto to_array(const Record<Number>& record) {
  return std::bit_cast<std::array<Number, field_count<Record>>>(record);
}

/// The record of `convert(field)` for each field.
template <template <class> class Record, class Number, class Convert>
ORIGAMI_INLINE auto transform_record(const Record<Number>& record, Convert convert) {
  const auto fields = to_array(record);
  return [&]<std::size_t... Field>(std::index_sequence<Field...>) ORIGAMI_INLINE_LAMBDA {
    return Record<std::remove_cvref_t<decltype(convert(fields[0]))>>{convert(fields[Field])...};
  }(std::make_index_sequence<field_count<Record>>());
}

/// A copy, field by field, so that a local `record` can stay in registers. It is for run time only.
template <template <class> class Record, class Number>
ORIGAMI_INLINE Record<Number> copy_fields(const Record<Number>& record) {
  return [&]<std::size_t... Field>(std::index_sequence<Field...>) ORIGAMI_INLINE_LAMBDA {
    return Record<Number>{reinterpret_cast<const Number*>(&record)[Field]...};
  }(std::make_index_sequence<field_count<Record>>());
}

/// Every lane gets the same record.
template <class Number, template <class> class Record, class Source>
ORIGAMI_INLINE Record<Number> broadcast(const Record<Source>& record) {
  if constexpr (std::is_same_v<Number, Source>) {
    return record;
  } else {
    return transform_record(record, [](const Source& field) ORIGAMI_INLINE_LAMBDA { return Number(field); });
  }
}

}  // namespace origami::inline ORIGAMI_ABI::detail
