#include <belay/world.hpp>

#include "bench.hpp"

namespace belay::bench {
namespace {

struct Position {
  float x = 0, y = 0;
};
struct Speed {
  float x = 0, y = 0;
};

const Group query("query", [] {
  constexpr std::size_t count = 10'000;
  World world;
  std::vector<Position> positions(count);
  const std::vector<Speed> speeds(count, {1, 2});
  for (std::size_t i = 0; i < count; ++i) world.spawn(positions[i], speeds[i]);
  const auto move = [](Position& position, const Speed& speed) {
    position.x += speed.x;
    position.y += speed.y;
  };

  const Side ours{"Belay", [&] { world.each<Position, const Speed>(move); },
                  [&] {
                    double sum = 0;
                    world.each<const Position>([&](const Position& position) { sum += position.y; });
                    return sum;
                  }};
  const Side arrays{"plain arrays",
                    [&] {
                      for (std::size_t i = 0; i < positions.size(); ++i) move(positions[i], speeds[i]);
                    },
                    [&] {
                      double sum = 0;
                      for (const Position& position : positions) sum += position.y;
                      return sum;
                    },
                    within(1.25)};
  compare("two-component query", count, ours, {arrays});
});

}  // namespace
}  // namespace belay::bench
