#pragma once

#include <belay/world.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace belay {

/// One value of a state, as text, with a path that the game's author knows: `entity #17, Ship.cooldown`.
struct StateValue {
  std::string path;
  std::string text;
  bool operator==(const StateValue&) const = default;
};

/// A value that differs between two states. Where one lacks it, its text is "absent".
struct Difference {
  std::string path;
  std::string left;
  std::string right;
};

/// All that the checksum covers, in canonical order. The list may be compared with that of another world or process.
std::vector<StateValue> list_state(const World& world);

/// The first `limit` values that differ.
std::vector<Difference> diff(const std::vector<StateValue>& left, const std::vector<StateValue>& right,
                             std::size_t limit = 10);
std::vector<Difference> diff(const World& left, const World& right, std::size_t limit = 10);
/// Restores each snapshot in turn, and then the present state.
std::vector<Difference> diff(World& world, const Snapshot& left, const Snapshot& right, std::size_t limit = 10);

}  // namespace belay
