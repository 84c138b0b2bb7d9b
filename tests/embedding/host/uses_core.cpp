#include <belay/belay.hpp>

#include <iostream>

struct Position {
  double x = 0;
};

int main() {
  belay::World world;
  world.describe<Position>("Position").field("x", &Position::x);
  const belay::Entity entity = world.spawn(Position{belay::math::pow(2, 5)});
  belay::Snapshot snapshot;
  world.snapshot(snapshot);
  const std::uint64_t checksum = world.checksum();
  world.destroy(entity);
  world.restore(snapshot);
  std::cout << "core " << world.get<Position>(entity).x << " " << (world.checksum() == checksum) << "\n";
}
