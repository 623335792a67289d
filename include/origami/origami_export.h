// The macro that AMD's sources put on exported names. A header-only library exports none.
#pragma once

#define ORIGAMI_EXPORT
