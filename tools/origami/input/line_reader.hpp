// Splits input into lines in bounded memory. A line ends with LF, CRLF or CR.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "input/input_file.hpp"

namespace origami::cli {

class line_reader_t {
 public:
  static constexpr std::size_t max_line_bytes = std::size_t{1} << 20U;

  explicit line_reader_t(read_function_t read) : read_(std::move(read)) {}

  /// The next line without its terminator, valid until the next call. A line over max_line_bytes may be truncated, to a
  /// length that is still over the limit.
  std::optional<std::string_view> read_line() {
    if (terminator_ == '\r' && (start_ < buffer_.size() || refill_buffer()) && buffer_[start_] == '\n') ++start_;
    std::size_t length = find_line_length();
    while (start_ + length == buffer_.size() && length <= max_line_bytes && refill_buffer()) {
      length = find_line_length();
    }
    if (start_ == buffer_.size()) return std::nullopt;

    const std::string_view line(&buffer_[start_], length);
    terminator_ = buffer_[start_ + length];
    start_ = std::min(start_ + length + 1, buffer_.size());
    return line;
  }

 private:
  [[nodiscard]] std::size_t find_line_length() const {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    const std::string_view before_line_feed = rest.substr(0, rest.find('\n'));
    return before_line_feed.substr(0, before_line_feed.find('\r')).size();
  }

  bool refill_buffer() {
    constexpr std::size_t block_bytes = 16384;
    buffer_.erase(0, start_);
    start_ = 0;
    const std::size_t old_size = buffer_.size();
    buffer_.resize(old_size + block_bytes);
    buffer_.resize(old_size + read_({&buffer_[old_size], block_bytes}));
    return buffer_.size() > old_size;
  }

  read_function_t read_;
  std::string buffer_;
  std::size_t start_ = 0;
  char terminator_ = '\n';
};

}  // namespace origami::cli
