// One message of the debug log, built with <<.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <type_traits>

#include "origami/io/log/logger.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

template <class Value>
concept plain_loggable = std::is_arithmetic_v<Value> || std::is_convertible_v<const Value&, std::string_view>;

/// An ostream that appends to a string. As a template, it needs <ostream> only where it is used.
template <class Char>
class appending_stream_t final : std::basic_streambuf<Char>, public std::basic_ostream<Char> {
 public:
  explicit appending_stream_t(std::string& text) : std::basic_ostream<Char>(this), text_(text) {}

 private:
  int overflow(int character) override {
    text_ += static_cast<char>(character);
    return 0;
  }

  std::string& text_;
};

}  // namespace detail

/// Logs its text when destroyed. It writes text and numbers itself, so that <ostream> is not included;
/// from the first other value on, an ostream is used, and the caller includes <ostream> for that.
class LogStream {
 public:
  LogStream(LogLevel level, const char* file, int line) : level_(level), file_(file), line_(line) {}
  LogStream(const LogStream&) = delete;
  LogStream& operator=(const LogStream&) = delete;
  ~LogStream() {
    if (stream_ != nullptr) delete_stream_(stream_);
    Logger::instance().log(level_, text_, file_, line_);
  }

  template <detail::plain_loggable Value>
  LogStream& operator<<(const Value& value) {
    if constexpr (std::is_same_v<Value, char>) {
      text_ += value;
    } else if constexpr (std::is_arithmetic_v<Value>) {
      text_ += detail::format_number(+value);
    } else if constexpr (std::is_pointer_v<Value>) {
      text_ += value != nullptr ? value : "(null)";
    } else {
      text_ += std::string_view(value);
    }
    return *this;
  }

  template <class Value, class Char = char>
    requires(!detail::plain_loggable<Value> && requires(std::ostream& out, const Value& value) { out << value; })
  std::ostream& operator<<(const Value& value) {
    return stream<Char>() << value;
  }

  /// For std::endl.
  template <class Char = char>
  std::ostream& operator<<(std::ostream& (*manipulator)(std::ostream&)) {
    return manipulator(stream<Char>());
  }

  /// For an operator<< that only the calling line can see.
  template <class Char>
  operator std::basic_ostream<Char>&() {  // NOLINT(*-explicit-constructor)
    return stream<Char>();
  }

 private:
  template <class Char>
  std::basic_ostream<Char>& stream() {
    if (stream_ == nullptr) {
      stream_ = new detail::appending_stream_t<Char>(text_);
      delete_stream_ = [](std::basic_ostream<Char>* stream_pointer) { delete stream_pointer; };
    }
    return *stream_;
  }

  LogLevel level_;
  const char* file_;
  int line_;
  std::string text_;
  std::ostream* stream_ = nullptr;
  void (*delete_stream_)(std::ostream*) = nullptr;
};

}  // namespace origami::inline ORIGAMI_ABI
