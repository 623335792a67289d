// Reads the bytes of a file or of standard input, decompressing gzip data with zlib.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace origami::cli {

/// Fills a prefix of the buffer and returns its length, which is 0 at the end of the input.
using read_function_t = std::function<std::size_t(std::span<char>)>;

/// `path`, or "standard input" for "-".
std::string get_input_name(const std::string& path);

/// "-" is standard input. Failures, here and in the returned function, throw with the input's name.
read_function_t open_input(const std::string& path);

}  // namespace origami::cli
