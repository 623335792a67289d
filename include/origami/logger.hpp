// The debug log: the only part of the library that writes files or reads the environment.
#pragma once

#include "origami/io/log/logger.hpp"
#include "origami/io/log/stream.hpp"

// OLOG_DEBUG("tiles: " << tiles) logs one line. While the log is off, the message is not evaluated.
// NOLINTBEGIN(bugprone-macro-parentheses): the message continues a chain of <<.
#define ORIGAMI_LOG_AT(level, ...)                                    \
  do {                                                                \
    if (::origami::detail::debug_log_enabled()) {                     \
      ::origami::LogStream(level, __FILE__, __LINE__) << __VA_ARGS__; \
    }                                                                 \
  } while (false)
// NOLINTEND(bugprone-macro-parentheses)

#define ORIGAMI_LOG_DEBUG(...) ORIGAMI_LOG_AT(::origami::detail::debug_level, __VA_ARGS__)
#define ORIGAMI_LOG_INFO(...) ORIGAMI_LOG_AT(::origami::LogLevel::INFO, __VA_ARGS__)
#define ORIGAMI_LOG_WARNING(...) ORIGAMI_LOG_AT(::origami::LogLevel::WARNING, __VA_ARGS__)
#define ORIGAMI_LOG_ERROR(...) ORIGAMI_LOG_AT(::origami::detail::error_level, __VA_ARGS__)

#define OLOG_DEBUG ORIGAMI_LOG_DEBUG
#define OLOG_INFO ORIGAMI_LOG_INFO
#define OLOG_WARNING ORIGAMI_LOG_WARNING
#define OLOG_ERROR ORIGAMI_LOG_ERROR
