// Steps, events, timers and effects.
#include <limits>
#include <map>

#include "scene.hpp"

namespace belay::test {
namespace {

using Steps = Scene;

class Events : public Scene {
 protected:
  // Logs each "note" as "tick:first argument".
  Events() {
    world.on("note", [this](World& w, const Event& event) {
      log.push_back(std::to_string(w.tick()) + ":" + event.arguments[0].as_string());
    });
  }
  void run(int ticks) {
    while (ticks-- > 0) world.step(dt);
  }
};

TEST_F(Steps, RefuseABadTimeStep) {
  using Limits = std::numeric_limits<double>;
  world.system("log", [&](World&, double) { log.emplace_back("ran"); });
  const std::uint64_t before = world.checksum();
  for (const double bad : {0.0, -0.0, -1.0, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()}) {
    EXPECT_TRUE(contains(thrown<std::invalid_argument>([&] { world.step(bad); }), "finite and positive"));
  }
  EXPECT_EQ(world.checksum(), before);
  EXPECT_FALSE(world.failed());
  EXPECT_EQ(log, Log{});
}

TEST_F(Steps, AnExceptionFailsTheWorldUntilARestore) {
  Snapshot saved = snapshot();
  const Subscription broken = world.system("broken", [](World&, double) { throw std::runtime_error("broken"); });
  EXPECT_EQ(thrown([&] { world.step(dt); }), "broken");
  EXPECT_TRUE(world.failed());
  world.cancel(broken);
  EXPECT_THROW(world.step(dt), WorldFailed);
  EXPECT_THROW(world.snapshot(saved), WorldFailed);
  world.restore(saved);
  world.step(dt);
  EXPECT_EQ(world.tick(), 1);
}

TEST_F(Steps, TheWholeStateIsOutOfReachInsideOne) {
  Snapshot saved = snapshot();
  const auto refused = [&] {
    EXPECT_THROW(world.step(dt), std::logic_error);
    EXPECT_THROW(world.snapshot(saved), std::logic_error);
    EXPECT_THROW(world.restore(saved), std::logic_error);
    EXPECT_THROW(world.checksum(), std::logic_error);
    log.emplace_back("refused");
  };
  world.system("try", [&](World&, double) { refused(); });
  world.on("try", [&](World&, const Event&) { refused(); });
  world.on_add<Health>([&](World&, Entity) { refused(); });
  world.on_restore([&](World&) { refused(); });
  world.step(dt);
  world.emit("try");
  world.spawn(Health{});
  world.each(refused);
  world.restore(saved);
  EXPECT_EQ(log.size(), 5U);
}

TEST_F(Steps, ReportWhereTheirTimeGoes) {
  world.system("idle", [](World&, double) {});
  const Subscription profile = world.on_profile([&](std::string_view work, double) { log.emplace_back(work); });
  world.step(dt);
  world.restore(snapshot());
  world.checksum();
  world.cancel(profile);
  world.step(dt);
  EXPECT_EQ(log, (Log{"system idle", "snapshot", "restore", "checksum"}));
}

TEST_F(Events, ComeBetweenEarlyAndLateSystems) {
  world.system("a", [](World& w, double) { w.emit("note", "late a"); });
  world.system("b", [](World& w, double) { w.emit("note", "early"); }, Phase::early);
  world.system("c", [](World& w, double) { w.emit("note", "late c"); });
  world.emit_after(1, "note", "timer");
  run(1);
  EXPECT_EQ(log, (Log{"1:early", "1:timer", "1:late a", "1:late c"}));
}

TEST_F(Events, AreImmediateAndReentrant) {
  const Entity target = world.spawn();
  world.on("hit", [&](World& w, const Event& event) {
    EXPECT_EQ(event.target, target);
    const std::int64_t left = event.arguments[0].as_integer();
    if (left > 0) w.send(event.target, "hit", left - 1);
    log.push_back(std::to_string(left));
  });
  world.send(target, "hit", 2);
  EXPECT_EQ(log, (Log{"0", "1", "2"}));
  EXPECT_THROW(world.send(target, "hit", 100'000), std::overflow_error);
}

TEST_F(Events, HandlersMayAddAndCancelHandlers) {
  std::array<Subscription, 2> both{};
  both[0] = world.on("once", [&](World& w, const Event&) {
    EXPECT_TRUE(w.cancel(both[0]) && w.cancel(both[1]));
    w.on("once", [&](World&, const Event&) { log.emplace_back("added"); });
    log.emplace_back("first");
  });
  both[1] = world.on("once", [&](World&, const Event&) { log.emplace_back("cancelled"); });
  world.emit("once");
  world.emit("once");
  EXPECT_EQ(log, (Log{"first", "added"}));
  EXPECT_FALSE(world.cancel(both[0]));
}

TEST_F(Events, RefuseReservedNamesAndWaitsOfNoTicks) {
  for (const char* name : {"start", "loaded", "tick"}) {
    EXPECT_THROW(world.emit(name), std::invalid_argument);
    EXPECT_THROW(world.emit_after(1, name), std::invalid_argument);
  }
  for (const Tick ticks : {Tick{0}, Tick{-1}, std::numeric_limits<Tick>::max()}) {
    EXPECT_THROW(world.emit_after(ticks, "note", "never"), std::invalid_argument);
  }
  EXPECT_TRUE(world.timers().empty());
}

TEST_F(Events, TimersRollBack) {
  world.emit_after(2, "note", "kept");
  const Snapshot saved = snapshot();
  world.emit_after(3, "note", "dropped");
  run(2);
  world.restore(saved);
  ASSERT_EQ(world.timers().size(), 1U);
  EXPECT_EQ(world.timers()[0].remaining, 2);
  run(4);
  EXPECT_EQ(log, (Log{"2:kept", "2:kept"}));
}

TEST_F(Events, TimersAgreeWithCountingDown) {
  struct Countdown {
    Entity target;
    Tick left;
  };
  world.add_space("level");
  std::vector<Entity> targets{{}, world.spawn(), world.spawn_in("level"), world.spawn_in("level")};
  std::map<int, Countdown> model;
  Log expected;
  Random random(5);
  for (int i = 0; i < 2000; ++i) {
    Entity& target = targets[random.bits() % targets.size()];
    const Tick ticks = random.integer(1, 200);
    model[i] = {target, ticks};
    target ? world.send_after(target, ticks, "note", std::to_string(i))
           : world.emit_after(ticks, "note", std::to_string(i));
    if (i % 100 == 99 && target) world.destroy(std::exchange(target, world.spawn_in(world.space(target))));
    if (random.integer(0, 50) == 0) world.paused("level") ? world.resume("level") : world.pause("level");
    if (i % 2 == 0) continue;
    run(1);
    std::erase_if(model, [&](auto& entry) { return entry.second.target && !world.contains(entry.second.target); });
    for (auto& [id, timer] : model) {
      if (timer.target && world.paused(world.space(timer.target))) continue;
      if (--timer.left == 0) expected.push_back(std::to_string(world.tick()) + ":" + std::to_string(id));
    }
    std::erase_if(model, [](const auto& entry) { return entry.second.left == 0; });
  }
  EXPECT_EQ(world.timers().size(), model.size());
  EXPECT_EQ(log, expected);
}

TEST_F(Steps, EffectsPlayAndConfirmAsTheStepEnds) {
  world.on_effect([&](const Effect& effect) {
    log.push_back((effect.status == Effect::Status::play ? "play " : "confirm ") + effect.payload.as_string() +
                  std::to_string(effect.ordinal));
  });
  world.system("noise", [&](World& w, double) {
    for (const char* file : {"a", "b", "a"}) w.effect("sound", file);
    log.emplace_back("end");
  });
  world.step(dt);
  world.effect("sound", "c");
  EXPECT_EQ(log, (Log{"end", "play a0", "confirm a0", "play b0", "confirm b0", "play a1", "confirm a1", "play c0",
                      "confirm c0"}));
}

}  // namespace
}  // namespace belay::test
