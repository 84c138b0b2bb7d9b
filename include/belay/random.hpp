#pragma once

#include <array>
#include <cstdint>

namespace belay {

/// A seeded generator (xoshiro256**) that gives the same numbers everywhere, which the standard library's
/// distributions do not. Not for secrets.
class Random {
 public:
  using State = std::array<std::uint64_t, 4>;

  Random() : Random(0) {}
  explicit Random(std::uint64_t seed);
  /// Goes on from another generator's state(). Throws std::invalid_argument if it is all zero.
  static Random from_state(const State& state);

  std::uint64_t bits();
  /// From 0 up to, but not including, 1.
  double number();
  /// From `low` to `high`, both included, without bias. Throws std::invalid_argument if low > high.
  std::int64_t integer(std::int64_t low, std::int64_t high);

  const State& state() const { return state_; }
  bool operator==(const Random&) const = default;

 private:
  State state_{};
};

}  // namespace belay
