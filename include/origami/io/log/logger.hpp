// The debug log, configured by environment variables.
#pragma once

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <source_location>
#include <span>
#include <string>
#include <string_view>

#include "origami/io/log/field.hpp"
#include "origami/io/log/file.hpp"

namespace origami::inline ORIGAMI_ABI {

// Debug builds often define DEBUG, and <windows.h> defines ERROR; every user of origami.hpp includes this file.
#pragma push_macro("DEBUG")
#pragma push_macro("ERROR")
#undef DEBUG
#undef ERROR
enum class LogLevel { DEBUG, INFO, WARNING, ERROR };

namespace detail {
inline constexpr LogLevel debug_level = LogLevel::DEBUG;
inline constexpr LogLevel error_level = LogLevel::ERROR;
}  // namespace detail
#pragma pop_macro("ERROR")
#pragma pop_macro("DEBUG")

enum class LogFormat { TEXT, CSV };

/// On when ANALYTICAL_GEMM_DEBUG is 1 and ORIGAMI_LOG_FILE names a file; it reads both when first used.
/// Constant-initialised and never destroyed, so it works before and after main().
class Logger {
 public:
  Logger(const Logger&) = delete;
  Logger& operator=(const Logger&) = delete;

  static Logger& instance() {
    static constinit Logger logger;
    return logger;
  }

  [[nodiscard]] bool is_enabled() {
    if (state_.load(std::memory_order_relaxed) == state_t::off) [[likely]] {
      return false;
    }
    return is_enabled_after_initialization();
  }

  [[nodiscard]] LogFormat format() {
    const lock_guard_t lock(*this);
    return format_;
  }

  /// Rows reach the file as they are logged. This closes it too, so that it can be moved or deleted.
  void flush() {
    const lock_guard_t lock(*this);
    close_files();
  }

  void update_from_env() {
    const lock_guard_t lock(*this);
    close_files();
    read_environment();
  }

  /// One line of text. A CSV contains only evaluations, so its messages go to FILE.csv.log.
  void log(LogLevel level, std::string_view message, const char* file, int line) {
    const lock_guard_t lock(*this);
    if (state_ == state_t::on) write_text(format_line(level, message, file, line));
  }

  /// One evaluation: a row of the CSV, or a contiguous block of "key: value" lines.
  void record(std::span<const detail::log_field_t> fields, const char* file, int line) {
    const lock_guard_t lock(*this);
    if (state_ != state_t::on || fields.empty()) return;
    if (format_ == LogFormat::CSV) {
      write_row(fields);
      return;
    }
    std::string lines;
    for (const detail::log_field_t& field : fields) {
      lines += format_line(detail::debug_level, format_key(field) + ": " + format_value(field), file, line);
    }
    write_text(lines);
  }

 private:
  enum class state_t { unread, off, on };

  /// Locks the logger, and reads the environment on first use. <mutex> would increase every user's compile time.
  class lock_guard_t {
   public:
    explicit lock_guard_t(Logger& logger) : is_locked_(logger.is_locked_) {
      while (is_locked_.exchange(1) != 0) is_locked_.wait(1);
      if (logger.state_ == state_t::unread) logger.read_environment();
    }
    lock_guard_t(const lock_guard_t&) = delete;
    lock_guard_t& operator=(const lock_guard_t&) = delete;
    ~lock_guard_t() {
      is_locked_ = 0;
      is_locked_.notify_one();
    }

   private:
    std::atomic<int>& is_locked_;
  };

  constexpr Logger() = default;

  [[gnu::cold, gnu::noinline]] bool is_enabled_after_initialization() {
    const lock_guard_t lock(*this);
    return state_ == state_t::on;
  }

  static std::string_view get_environment_variable(const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the library never sets one.
    return value != nullptr ? value : "";
  }

  void read_environment() {
    const std::string_view path = get_environment_variable("ORIGAMI_LOG_FILE");
    path_[path.copy(path_.data(), path_.size() - 1)] = '\0';
    format_ = path.ends_with(".csv") || path.ends_with(".CSV") ? LogFormat::CSV : LogFormat::TEXT;
    state_ = get_environment_variable("ANALYTICAL_GEMM_DEBUG") == "1" && !path.empty() ? state_t::on : state_t::off;
  }

  static std::string format_line(LogLevel level, std::string_view message, std::string_view file, int line) {
    constexpr std::array level_tags{"[DEBUG] ", "[INFO] ", "[WARNING] ", "[ERROR] "};
    std::string text = level_tags[static_cast<std::size_t>(level)];
    text.append(file.substr(file.find_last_of("/\\") + 1)).append(":").append(detail::format_number(line));
    text.append(" - ").append(message);
    return text.ends_with('\n') ? text : text + '\n';
  }

  void write_text(std::string_view lines) {
    const std::string path = std::string(path_.data()) + (format_ == LogFormat::CSV ? ".log" : "");
    if (!(text_.is_open() || text_.open(path)) || !text_.write(lines)) disable(path);
  }

  void write_row(std::span<const detail::log_field_t> fields) {
    const std::string header = format_csv_line(fields, detail::format_key);
    const std::size_t header_hash = std::hash<std::string>{}(header);
    if ((!table_.is_open() || header_hash != header_hash_) && !open_table(header)) return;
    header_hash_ = header_hash;
    if (!table_.write(format_csv_line(fields, detail::format_value))) disable(path_.data());
  }

  /// Opens the first of FILE.csv, FILE.2.csv, FILE.3.csv ... that is new or has these columns.
  bool open_table(std::string_view header) {
    using header_status_t = detail::log_file_t::header_status_t;
    const std::string requested_path = path_.data();
    std::string path = requested_path;
    header_status_t status = table_.open_table(path, header);
    for (int number = 2; status == header_status_t::different; ++number) {
      path = std::string(requested_path).insert(requested_path.rfind('.'), '.' + detail::format_number(number));
      status = table_.open_table(path, header);
    }
    if (status == header_status_t::unwritable) {
      disable(path);
      return false;
    }
    if (path != requested_path)
      report_once("'" + requested_path + "' has other columns, so the debug log goes to '" + path + "'");
    return true;
  }

  void disable(std::string_view unwritable_path) {
    const char* cause = std::strerror(errno);  // NOLINT(concurrency-mt-unsafe): known causes are constant text.
    report_once("the debug log is off: cannot write '" + std::string(unwritable_path) + "': " + cause);
    close_files();
    state_ = state_t::off;
  }

  void report_once(const std::string& message) {
    const std::size_t hash = std::hash<std::string>{}(message);
    if (hash != last_report_hash_) static_cast<void>(std::fprintf(stderr, "origami: %s\n", message.c_str()));
    last_report_hash_ = hash;
  }

  void close_files() {
    text_.close();
    table_.close();
  }

  std::atomic<state_t> state_ = state_t::unread;
  std::atomic<int> is_locked_ = 0;
  LogFormat format_ = LogFormat::TEXT;
  detail::log_file_t text_;
  detail::log_file_t table_;
  std::size_t header_hash_ = 0;
  std::size_t last_report_hash_ = 0;
  std::array<char, FILENAME_MAX + 1>
      path_{};  // A path that is truncated here is still too long to open, and is reported.
};

namespace detail {

inline bool debug_log_enabled() { return Logger::instance().is_enabled(); }

[[gnu::cold]] inline void log_record(std::span<const log_field_t> fields,
                                     std::source_location caller = std::source_location::current()) {
  Logger::instance().record(fields, caller.file_name(), static_cast<int>(caller.line()));
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
