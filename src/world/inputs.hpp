#pragma once

#include <belay/input.hpp>

namespace belay::detail {

/// The world's Inputs singleton, described on first use.
Inputs& inputs_of(World& world);

}  // namespace belay::detail
