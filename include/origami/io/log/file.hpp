// A log file that any number of threads, copies of the library and processes append to.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "origami/version.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Unbuffered: each text is one write at the end of the file, so writers do not interleave, and a fork or a crash
/// neither duplicates nor loses a row. It has no destructor, so that other objects may log from theirs.
class log_file_t {
 public:
  enum class header_status_t { matching, different, unwritable };

  [[nodiscard]] bool is_open() const { return file_ != nullptr; }

  [[nodiscard]] bool open(const std::string& path, const char* mode = "ab") {
    close();
    file_ = std::fopen(path.c_str(), mode);
    return is_open() && std::setvbuf(file_, nullptr, _IONBF, 0) == 0;
  }

  /// Opens a CSV for rows under `header`, which is written to an empty file. A file with another header is unchanged.
  [[nodiscard]] header_status_t open_table(const std::string& path, std::string_view header) {
    const auto to_status = [](bool is_written) {
      return is_written ? header_status_t::matching : header_status_t::unwritable;
    };
    if (!open(path, "a+b")) return header_status_t::unwritable;
    const bool is_pipe = std::fseek(file_, 0, SEEK_END) != 0;
    if (is_pipe) return to_status(write(header));
    // Writers that all find the file empty write the same bytes at offset 0, so the header needs no lock.
    if (std::ftell(file_) == 0) return to_status(open(path, "r+b") && write(header) && open(path));
    if (!starts_with_line(header)) return header_status_t::different;
    const bool ends_with_newline = std::fseek(file_, -1, SEEK_END) == 0 && std::fgetc(file_) == '\n';
    const long size_read = std::ftell(file_);
    if (!open(path)) return header_status_t::unwritable;
    // If the file has grown since, another writer was in the middle of its row.
    const bool has_grown = std::fseek(file_, 0, SEEK_END) == 0 && std::ftell(file_) > size_read;
    return to_status(ends_with_newline || has_grown || write("\n"));
  }

  [[nodiscard]] bool write(std::string_view text) {
    return std::fwrite(text.data(), 1, text.size(), file_) == text.size();
  }

  void close() {
    if (is_open()) static_cast<void>(std::fclose(file_));
    file_ = nullptr;
  }

 private:
  /// The first line, without the byte order mark, quotes and carriage return that a spreadsheet adds.
  static std::string_view normalize_first_line(std::string& text) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::erase_if(text, [](char character) { return character == '"' || character == '\r'; });
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    return std::string_view(text).substr(0, text.find('\n'));
  }

  bool starts_with_line(std::string_view line) {
    std::string expected(line);
    std::string actual(4 * line.size(), '\0');  // Enough for every name in quotes.
    actual.resize(std::fseek(file_, 0, SEEK_SET) == 0 ? std::fread(actual.data(), 1, actual.size(), file_) : 0);
    return normalize_first_line(actual) == normalize_first_line(expected);
  }

  std::FILE* file_ = nullptr;
};

}  // namespace origami::inline ORIGAMI_ABI::detail
