// An editor's selection, which follows one body and never slips to another.
#include <belay/belay.hpp>

#include <iostream>

namespace {

struct Body {
  double x = 0;
  double speed = 0;
};

struct Fuse {
  double seconds = 0;
};

void add_physics(belay::World& world) {
  world.system("move",
               [](belay::World& w, double dt) { w.each<Body>([dt](Body& body) { body.x += body.speed * dt; }); });
  world.system("expire", [](belay::World& w, double dt) {
    w.each<Fuse>([&](belay::Entity entity, Fuse& fuse) {
      fuse.seconds -= dt;
      if (fuse.seconds <= 0) w.destroy(entity);
    });
  });
}

// The tool keeps only a handle. It needs no notice of what happens to the world.
void show(const char* when, const belay::World& world, belay::Entity selected) {
  std::cout << when << ": ";
  if (const std::optional<Body> body = world.inspect<Body>(selected)) {
    std::cout << "body #" << world.number(selected) << " is at " << body->x << "\n";
  } else {
    std::cout << "the selected body is gone\n";
  }
}

}  // namespace

int main() {
  belay::World world;
  add_physics(world);
  const belay::Entity first = world.spawn(Body{0, 1});
  belay::Entity selected = world.spawn(Body{10, 2});
  show("selected", world, selected);

  for (int i = 0; i < 1000; ++i) world.spawn(Body{-1, 0});
  world.destroy(first);
  world.step(0.5);
  show("others came and went", world, selected);

  world.destroy(selected);
  show("destroyed", world, selected);
  world.spawn(Body{-1, 0});
  const belay::Entity replacement = world.spawn(Body{20, 2}, Fuse{1});
  show("its slot is taken again", world, selected);

  selected = replacement;
  world.step(0.5);
  show("replacement selected", world, selected);
  world.step(0.5);
  show("expired", world, selected);

  belay::World other;
  other.spawn(Body{});
  other.spawn(Body{});
  show("from another world", world, other.spawn(Body{}));
}
