// compiling.cpp times the compiler on this host, and on the same one in entt.cpp.
#include <belay/world.hpp>

struct Position {
  float x, y;
};
struct Speed {
  float x, y;
};
struct Health {
  int points;
};

int main() {
  belay::World world;
  const belay::Entity entity = world.spawn(Position{}, Speed{1, 2});
  world.add(entity, Health{3});
  world.each<Position, const Speed>([](Position& position, const Speed& speed) {
    position.x += speed.x;
    position.y += speed.y;
  });
  world.remove<Speed>(entity);
  const int points = world.get<Health>(entity).points;
  world.destroy(entity);
  return points;
}
