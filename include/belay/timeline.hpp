#pragma once

#include <belay/world.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace belay {

struct TimelineOptions {
  double dt = 1.0 / 60;
  /// How many ticks it reaches back, memory allowing.
  Tick length = 7200;
  /// In bytes, as Snapshot::size counts them. Past this the oldest ticks go, but one snapshot always stays.
  std::size_t memory = std::size_t{256} << 20U;
};

/// Remembers a world's recent past, as inputs and a snapshot of every 50th tick, so that a tool can visit any tick.
/// The host steps the world as it likes. The game must be deterministic, and the world must outlive the timeline.
///
/// A visit runs the very same ticks again, so an Entity resolves in all the ticks of its life.
class Timeline {
 public:
  /// Begins at the world's present state.
  explicit Timeline(World& world, TimelineOptions options = {});
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline();

  /// Call this after each step. A step from a past tick replaces all that followed that tick.
  /// Throws std::logic_error if the world is not one tick on from where the timeline last saw it.
  void record();
  /// Call this after changing the world outside a step. It drops the ticks that followed.
  void record_edit();
  /// Forgets the past and begins again at the present state, such as after a load or reload.
  void reset();

  /// Goes to the state after `tick`, or the nearest that it has, by at most one restore and 49 steps.
  /// Those have no effects. It also brings back a failed world.
  void seek(Tick tick);
  /// Goes on to the next recorded tick, whose effects play again but are not confirmed again.
  /// Returns false if there is none.
  bool redo();

  Tick first() const;
  Tick last() const;
  /// Changes whenever a tick that it held is replaced.
  std::uint64_t revision() const;
  /// The bytes that count against TimelineOptions::memory.
  std::size_t memory() const;

 private:
  struct Past;
  std::unique_ptr<Past> past_;
};

}  // namespace belay
