// The release number, the language check, and the inline namespace that separates two releases in one process.
#pragma once

#if __cplusplus < 202002L
#error "Origami requires C++20: compile with -std=c++20 or later"
// Compilers continue after #error, but stop at a missing file.
#include <origami/requires-c++20>
#endif

#define ORIGAMI_VERSION "0.2.0"

#ifndef ORIGAMI_ABI
#define ORIGAMI_ABI v0_2
#endif
