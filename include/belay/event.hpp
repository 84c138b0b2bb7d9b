#pragma once

#include <belay/value.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace belay {

/// A count of steps: 0 before the first, 1 during and after it.
using Tick = std::int64_t;

/// An event as a handler hears it. Its views last until the handler returns.
struct Event {
  std::string_view name;
  /// The entity it was sent to; empty if it was emitted.
  Entity target;
  std::span<const Value> arguments;
};

/// An event that waits for its tick.
struct Timer {
  /// Ticks still to wait.
  Tick remaining = 0;
  EntityId target;
  std::string name;
  std::vector<Value> arguments;
};

/// Something that leaves the simulation, such as a sound. The first four fields are its identity.
struct Effect {
  enum class Status : std::uint8_t {
    play,     ///< It has appeared for the first time. Not sent while catching up.
    confirm,  ///< Its tick is final.
    cancel,   ///< It was played, and a re-simulation disproved it.
  };

  Tick tick = 0;
  std::string name;
  Value payload;
  /// Counts, from 0, the effects of this tick with the same name and payload.
  std::uint32_t ordinal = 0;
  Status status = Status::play;
};

}  // namespace belay
