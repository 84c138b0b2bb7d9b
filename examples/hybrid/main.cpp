// Entities that are half C++ and half Lua, and a world that goes back in time with both halves.
#include <belay/belay.hpp>
#include <belay/scripts.hpp>

#include <iostream>

struct Body {
  double height = 0;
  double speed = 0;

  void push(double impulse) { speed += impulse; }
  bool grounded() const { return height <= 0; }
};

void fall(belay::World& world, double dt) {
  world.each<Body>([&](Body& body) {
    body.speed -= 10 * dt;
    body.height += body.speed * dt;
    if (body.grounded()) body = {};
  });
}

void show(belay::World& world) {
  world.each({"Body", "Jumper"}, [&](belay::Entity entity) {
    std::cout << "tick " << world.tick() << ": entity #" << world.number(entity) << " is at "
              << world.get<Body>(entity).height << " with " << world.read(entity, "Jumper").to_string() << "\n";
  });
}

int main() {
  belay::World world;
  world.describe<Body>("Body")
      .field("height", &Body::height)
      .field("speed", &Body::speed)
      .method("push", &Body::push)
      .method("grounded", &Body::grounded);
  world.system("fall", fall);

  belay::Scripts scripts(world, {.folder = "game"});
  scripts.bind("physics.speed_to_reach", [](double height) { return belay::math::pow(20 * height, 0.5); });
  scripts.load();
  scripts.start();

  // C++ gives an entity of its own a Lua component, and talks to it.
  const belay::Entity frog = world.spawn(Body{});
  world.add(frog, "Jumper", belay::Value::table({{"height", 5}}));
  world.send(frog, "rename", "frog");
  for (const std::string& component : world.components(frog)) std::cout << "the frog has a " << component << "\n";

  belay::Snapshot snapshot;
  world.snapshot(snapshot);
  for (int attempt = 0; attempt < 2; ++attempt) {
    world.restore(snapshot);
    for (int tick = 0; tick < 12; ++tick) world.step(0.25);
    show(world);
  }
}
