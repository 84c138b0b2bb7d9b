#include <belay/random.hpp>

#include <bit>
#include <stdexcept>

namespace belay {

// SplitMix64 spreads the seed, so that near seeds give unrelated streams and the state is never all zero.
Random::Random(std::uint64_t seed) {
  for (std::uint64_t& word : state_) {
    seed += 0x9e3779b97f4a7c15;
    word = (seed ^ (seed >> 30U)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27U)) * 0x94d049bb133111eb;
    word ^= word >> 31U;
  }
}

Random Random::from_state(const State& state) {
  if (state == State{}) throw std::invalid_argument("a random generator's state cannot be all zero");
  Random random;
  random.state_ = state;
  return random;
}

std::uint64_t Random::bits() {
  const auto [a, b, c, d] = state_;
  state_ = {a ^ b ^ d, a ^ b ^ c, a ^ c ^ (b << 17U), std::rotl(b ^ d, 45)};
  return std::rotl(b * 5, 7) * 9;
}

double Random::number() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

std::int64_t Random::integer(std::int64_t low, std::int64_t high) {
  if (low > high) throw std::invalid_argument("cannot draw a random integer from an empty interval");
  const std::uint64_t span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  const std::uint64_t mask = ~std::uint64_t{0} >> std::countl_zero(span | 1U);
  std::uint64_t offset = bits() & mask;
  while (offset > span) offset = bits() & mask;
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(low) + offset);
}

}  // namespace belay
