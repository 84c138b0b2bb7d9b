#include <belay/timeline.hpp>

#include "bench.hpp"

namespace belay::bench {
namespace {

struct Body {
  double x = 0, y = 0, speed = 1;
};

void populate(World& world) {
  for (int i = 0; i < 10'000; ++i) world.spawn(Body{});
  world.system("move", [](World& owner, double dt) {
    owner.each<Body>([dt](Body& body) {
      body.x += body.speed * dt;
      body.y -= body.speed * dt;
    });
  });
}

const Group timeline("timeline", [] {
  constexpr double dt = 1.0 / 60;
  constexpr double mebibyte = 1 << 20;
  World world;
  populate(world);
  Timeline past(world);
  for (int tick = 0; tick < 10'000; ++tick) {
    world.step(dt);
    past.record();
  }
  report("timeline of two minutes, 10,000 entities", static_cast<double>(past.memory()) / mebibyte, "MiB",
         static_cast<double>(TimelineOptions().memory) / mebibyte);

  World plain;
  populate(plain);
  // The tick before a snapshot is the farthest from the one before it.
  const Tick worst = past.first() + 49;
  const Side seek{"Belay",
                  [&] { past.seek(worst); },
                  [&] { return static_cast<double>(world.size()); },
                  {},
                  [&] { past.seek(past.last()); }};
  const Side ticks{"60 ticks",
                   [&] {
                     for (int tick = 0; tick < 60; ++tick) plain.step(dt);
                   },
                   [&] { return static_cast<double>(plain.size()); }, within(1)};
  compare("longest seek, 10,000 entities", 1, seek, {ticks});
});

}  // namespace
}  // namespace belay::bench
