// The host of belay.cpp, on EnTT.
#include <entt/entity/registry.hpp>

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
  entt::registry registry;
  const entt::entity entity = registry.create();
  registry.emplace<Position>(entity);
  registry.emplace<Speed>(entity, 1.0F, 2.0F);
  registry.emplace<Health>(entity, 3);
  registry.view<Position, const Speed>().each([](Position& position, const Speed& speed) {
    position.x += speed.x;
    position.y += speed.y;
  });
  registry.remove<Speed>(entity);
  const int points = registry.get<Health>(entity).points;
  registry.destroy(entity);
  return points;
}
