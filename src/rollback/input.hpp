#pragma once

#include <belay/input.hpp>

namespace belay::detail {

/// The world's Inputs singleton, described on first use.
Inputs& inputs_of(World& world);
/// Throws std::invalid_argument past the limits on seats and bytes.
void check_inputs(std::span<const Input> inputs);

}  // namespace belay::detail
