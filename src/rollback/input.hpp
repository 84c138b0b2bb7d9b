#pragma once

#include <belay/input.hpp>

#include "world/inputs.hpp"

namespace belay::detail {

/// Throws std::invalid_argument past the limits on seats and bytes.
void check_inputs(std::span<const Input> inputs);

}  // namespace belay::detail
