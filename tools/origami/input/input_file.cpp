#include "input/input_file.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace origami::cli {

std::string get_input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

read_function_t open_input(const std::string& path) {
  const std::string name = get_input_name(path);
  const std::shared_ptr<gzFile_s> file(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"),
                                       gzclose);
  if (!file) throw std::system_error(errno, std::generic_category(), name);
  return [file, name](std::span<char> buffer) {
    const int byte_count = gzread(file.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) throw std::system_error(errno, std::generic_category(), name);
    if (status != Z_OK) throw std::runtime_error(name + ": the gzip data is truncated or corrupt");
    return static_cast<std::size_t>(byte_count);
  };
}

}  // namespace origami::cli
