#pragma once

#include <belay/input.hpp>

#include "world/state.hpp"

namespace belay::detail {

inline constexpr int max_rollback_depth = 10'000;

/// Runs a tick whose effects go to `effects`, also if it throws, and not to the host.
inline void collected_step(World& world, std::span<const Input> inputs, double dt, EffectList& effects) {
  effects.clear();
  set_inputs(world, inputs);
  EffectList*& collector = state_of(world).effects.collector;
  FirstError error;
  collector = &effects;
  error.attempt([&] { world.step(dt); });
  collector = nullptr;
  error.rethrow();
}

}  // namespace belay::detail
