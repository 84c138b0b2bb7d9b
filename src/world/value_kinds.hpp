#pragma once

#include <belay/value.hpp>

#include <cmath>
#include <string>

namespace belay::detail {

/// Whether the number is exactly some 64-bit integer.
inline bool is_whole(double value) { return value >= -0x1p63 && value < 0x1p63 && std::floor(value) == value; }

/// What a message says that it got: `a table`, `the number 2.5`.
std::string kind_text(const Value& value);

}  // namespace belay::detail
