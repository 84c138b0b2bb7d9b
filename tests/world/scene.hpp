#pragma once

#include <belay/world.hpp>

#include <string>
#include <vector>

#include "support/expect.hpp"

namespace belay::test {

struct Position {
  double x = 0, y = 0;
};
struct Health {
  int points = 0;
};
struct Label {
  std::string text;
};
struct Score {
  int points = 0;
};

/// Its copies and moves throw while `armed` is set.
struct Fragile {
  static inline bool armed = false;
  static void check() {
    if (armed) throw std::runtime_error("fragile");
  }

  Fragile() = default;
  Fragile(const Fragile& /*other*/) { check(); }
  Fragile& operator=(const Fragile& /*other*/) {  // NOLINT(bugprone-unhandled-self-assignment)
    check();
    return *this;
  }
};

using Log = std::vector<std::string>;
inline constexpr double dt = 1.0 / 60;

inline void describe_scene(World& world) {
  world.describe<Position>("Position").field("x", &Position::x).field("y", &Position::y);
  world.describe<Health>("Health").field("points", &Health::points);
  world.describe<Label>("Label").field("text", &Label::text);
  world.describe<Score>("Score").field("points", &Score::points);
  world.describe<Fragile>("Fragile");
}

class Scene : public testing::Test {
 protected:
  Scene() { describe_scene(world); }
  ~Scene() override { Fragile::armed = false; }

  Snapshot snapshot() const {
    Snapshot taken;
    world.snapshot(taken);
    return taken;
  }
  /// Logs "+text" and "-text" as labels come and go.
  void log_labels() {
    world.on_add<Label>([this](World& w, Entity e) { log.push_back("+" + w.get<Label>(e).text); });
    world.on_remove<Label>([this](World& w, Entity e) { log.push_back("-" + w.get<Label>(e).text); });
  }

  World world;
  Log log;
};

/// Adds a component whose type has the same name as one that is private to another source file.
void add_private_component(World& world, Entity entity);

}  // namespace belay::test
