#pragma once

#include <belay/content.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace belay {

/// All that it takes to begin a game again, elsewhere or later. A replay stores it, and a session's host sends it.
struct Setup {
  std::uint64_t seed = 0;
  /// The seconds of one tick.
  double dt = 1.0 / 60;
  /// The number of seats.
  std::size_t players = 2;
  Content content{};
  /// The text of the save that the game begins from. Empty for a new game.
  std::string save{};
  bool operator==(const Setup&) const = default;
};

}  // namespace belay
