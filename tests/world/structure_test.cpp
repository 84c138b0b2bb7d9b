// Queries, hooks, the hierarchy and spaces.
#include "scene.hpp"

namespace belay::test {
namespace {

using Queries = Scene;
using Hooks = Scene;
using Hierarchy = Scene;
using Spaces = Scene;

template <int N>
struct Tag {
  int value = N;
};

TEST_F(Queries, SurviveDestroyingOtherEntities) {
  std::vector<Entity> all(3000);
  for (int i = 0; i < 3000; ++i) all[i] = world.spawn(Health{i});
  std::vector<int> seen;
  world.each<const Health>([&](const Health& health) {
    seen.push_back(health.points);
    for (const int other : {-3, 1, 2}) {
      if (health.points + other >= 0) world.destroy(all[health.points + other]);
    }
  });
  ASSERT_EQ(seen.size(), 1000U);
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(seen[i], i * 3);
  EXPECT_EQ(world.size(), 1U);
}

TEST_F(Queries, LeaveOutNewEntitiesButSeeNewComponents) {
  const Entity first = world.spawn(Label{"first"});
  const Entity gap = world.spawn();
  const Entity last = world.spawn();
  world.destroy(gap);
  world.each<Label>([&](Entity entity, Label& label) {
    log.push_back(label.text);
    world.spawn(Label{"new"});
    if (entity == first) world.add(last, Label{"added"});
  });
  EXPECT_EQ(log, (Log{"first", "added"}));
}

TEST_F(Queries, RecycleWhenTheOutermostEnds) {
  const std::string long_text(100, 'x');
  const Entity entity = world.spawn(Label{long_text});
  world.each<Label>([&](Label& label) {
    world.each<Label>([&](Entity same, Label&) { world.destroy(same); });
    EXPECT_EQ(world.spawn(Label{"other"}).id().slot(), 1U);
    EXPECT_EQ(label.text, long_text);
  });
  EXPECT_EQ(world.spawn().id(), EntityId(entity.id().slot(), 2));
}

TEST_F(Queries, EndCleanlyOnAnException) {
  world.spawn(Health{});
  const auto destroy_and_throw = [&](Entity entity, Health&) {
    world.destroy(entity);
    throw std::runtime_error("stop");
  };
  EXPECT_EQ(thrown([&] { world.each<Health>(destroy_and_throw); }), "stop");
  EXPECT_FALSE(snapshot().empty());
  EXPECT_EQ(world.spawn().id().slot(), 0U);
}

TEST_F(Queries, ReadAConstWorld) {
  world.spawn(Health{2}, Position{});
  world.spawn(Health{3});
  const World& view = world;
  int sum = view.singleton<Score>().points;
  view.each<Health, Position>([&](auto& health, auto&) {
    static_assert(std::is_same_v<decltype(health), const Health&>);
    sum += health.points;
  });
  view.each_in<Health>("main", [&](Entity, const Health& health) { sum += health.points * 10; });
  EXPECT_EQ(sum, 52);
}

TEST_F(Queries, TellManyTypesApart) {
  const Entity all = world.spawn();
  [&]<int... N>(std::integer_sequence<int, N...>) {
    (world.add(all, Tag<N>{}), ...);
    world.on_remove<Tag<33>>([&](World&, Entity) { log.emplace_back("removed"); });
    world.destroy(world.spawn(Tag<1>{}));
    EXPECT_EQ((world.get<Tag<N>>(all).value + ...), 33 * 34 / 2);
    world.destroy(all);
    const Entity next = world.spawn();
    EXPECT_FALSE((world.has<Tag<N>>(next) || ...));
  }(std::make_integer_sequence<int, 34>());
  EXPECT_EQ(log, Log{"removed"});
}

TEST_F(Hooks, RunOnceForEachWayThatAComponentComesAndGoes) {
  const Entity entity = world.spawn(Label{"early"});
  log_labels();
  world.remove<Label>(entity);
  world.add(entity, Label{"added"});
  world.recreate(entity, Label{"recreated"});
  const Snapshot saved = snapshot();
  world.destroy(entity);
  world.restore(saved);
  world.destroy(entity);
  EXPECT_EQ(log, (Log{"-early", "+added", "-added", "+recreated", "-recreated", "-recreated"}));
}

TEST_F(Hooks, SeeTheWholeNewEntity) {
  const Entity parent = world.spawn();
  world.on_add<Health>([&](World& w, Entity entity) {
    EXPECT_EQ(w.parent(entity), parent);
    log.push_back(w.get<Label>(entity).text);
  });
  world.spawn_child(parent, Health{}, Label{"whole"});
  EXPECT_EQ(log, Log{"whole"});
}

TEST_F(Hooks, AComponentThatNeverStartedDoesNotStop) {
  world.on_add<Health>([](World& w, Entity entity) { w.destroy(entity); });
  log_labels();
  EXPECT_FALSE(world.contains(world.spawn(Health{}, Label{"never"})));
  EXPECT_EQ(log, Log{});
}

TEST_F(Hooks, MayRemoveAndDestroyWhatIsAlreadyGoing) {
  log_labels();
  world.on_remove<Label>([&](World& w, Entity entity) {
    EXPECT_FALSE(w.remove<Label>(entity));
    log.emplace_back(w.destroy(entity) ? "destroyed" : "dying");
  });
  world.destroy(world.spawn(Label{"a"}));
  world.remove<Label>(world.spawn(Label{"b"}));
  EXPECT_THROW(world.recreate(world.spawn(Label{"c"}), Health{}), StaleHandle);
  EXPECT_EQ(log, (Log{"+a", "-a", "dying", "+b", "-b", "destroyed", "+c", "-c", "destroyed"}));
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Hooks, OneThatThrowsStopsNeitherTheOthersNorTheDestruction) {
  world.on_remove<Health>([](World&, Entity) { throw std::runtime_error("hook"); });
  log_labels();
  const Entity parent = world.spawn(Label{"parent"});
  world.spawn_child(parent, Health{}, Label{"child"});
  EXPECT_EQ(thrown([&] { world.destroy(parent); }), "hook");
  EXPECT_EQ(log, (Log{"+parent", "+child", "-child", "-parent"}));
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Hooks, RecreateStartsWhatItCouldAttach) {
  log_labels();
  const Entity entity = world.spawn();
  Fragile::armed = true;
  EXPECT_EQ(thrown([&] { world.recreate(entity, Label{"a"}, Fragile{}); }), "fragile");
  world.destroy(entity);
  EXPECT_EQ(log, (Log{"+a", "-a"}));
}

TEST_F(Hooks, EndlessRecursionIsAnError) {
  world.on_add<Health>([](World& w, Entity) { w.spawn(Health{}); });
  EXPECT_TRUE(contains(thrown<std::overflow_error>([&] { world.spawn(Health{}); }), "nest too deeply"));
  EXPECT_FALSE(snapshot().empty());
}

TEST_F(Hierarchy, DestroysChildrenFirstWithAllStillReadable) {
  const Entity root = world.spawn(Label{"root"});
  const Entity a = world.spawn_child(root, Label{"a"});
  const Entity leaf = world.spawn_child(a, Label{"leaf"});
  world.spawn_child(root, Label{"b"});
  log_labels();
  world.on_remove<Label>([&](World& w, Entity) {
    EXPECT_EQ(w.get<Label>(leaf).text, "leaf");
    EXPECT_EQ(w.parent(leaf), a);
  });
  world.destroy(root);
  EXPECT_EQ(log, (Log{"-leaf", "-a", "-b", "-root"}));
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Hierarchy, WhatAHookAddsToADyingAncestorGoesWithIt) {
  log_labels();
  const Entity parent = world.spawn();
  const Entity child = world.spawn_child(parent, Health{});
  world.on_remove<Health>([&](World& w, Entity entity) {
    EXPECT_TRUE(w.destroy(parent));
    EXPECT_TRUE(w.contains(entity));
    w.add(parent, Label{"added"});
    w.spawn_child(parent, Label{"late"});
  });
  world.destroy(child);
  EXPECT_EQ(log, (Log{"+added", "+late", "-added", "-late"}));
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Hierarchy, Is100000Deep) {
  int stopped = 0;
  world.on_remove<Health>([&](World& w, Entity entity) { stopped += w.get<Health>(entity).points == stopped ? 1 : 0; });
  Entity top = world.spawn(Health{50'000});
  Entity bottom = top;
  for (int i = 1; i <= 50'000; ++i) {
    const Entity above = world.spawn(Health{50'000 + i});
    world.set_parent(std::exchange(top, above), above);
    const Entity below = world.spawn(Health{50'000 - i});
    world.set_parent(below, std::exchange(bottom, below));
  }
  EXPECT_THROW(world.set_parent(top, bottom), std::invalid_argument);
  world.restore(snapshot());
  world.destroy(top);
  EXPECT_EQ(stopped, 100'001);
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Spaces, RefuseBadNames) {
  world.add_space("level");
  EXPECT_THROW(world.add_space("level"), std::invalid_argument);
  EXPECT_THROW(world.add_space(""), std::invalid_argument);
  EXPECT_THROW(world.remove_space("main"), std::invalid_argument);
  EXPECT_EQ(thrown([&] { world.pause("levle"); }), "there is no space named 'levle'; did you mean 'level'?");
  EXPECT_THROW(world.each_in("other", [] {}), std::invalid_argument);
  EXPECT_EQ(world.spaces(), (Log{"level", "main"}));
  EXPECT_FALSE(snapshot().empty());
}

TEST_F(Spaces, APausedOneIsSkippedInAStepUnlessNamed) {
  world.add_space("level");
  const Entity before = world.spawn_in("level", Health{});
  world.pause("level");
  const Snapshot paused = snapshot();
  const Entity after = world.spawn_child(before, Health{});
  const Entity running = world.spawn(Health{});
  world.system("heal", [](World& w, double) {
    w.each<Health>([](Health& health) { health.points += 1; });
    w.each({"Health"}, [&](Entity entity) { w.get<Health>(entity).points += 10; });
    w.each_in<Health>("level", [](Health& health) { health.points += 100; });
  });
  world.step(dt);
  world.each<Health>([](Health& health) { health.points += 1000; });
  EXPECT_EQ(world.get<Health>(before).points, 1100);
  EXPECT_EQ(world.get<Health>(after).points, 1100);
  EXPECT_EQ(world.get<Health>(running).points, 1011);
  world.resume("level");
  world.step(dt);
  EXPECT_EQ(world.get<Health>(after).points, 1211);
  world.restore(paused);
  world.step(dt);
  EXPECT_TRUE(world.paused("level"));
  EXPECT_EQ(world.get<Health>(before).points, 100);
}

TEST_F(Spaces, RemovingOneTakesWhatIsSpawnedIntoItMeanwhile) {
  world.add_space("level");
  world.on_remove<Health>([](World& w, Entity entity) {
    const int points = w.get<Health>(entity).points;
    if (points > 0) w.spawn_in("level", Health{points - 1});
  });
  world.destroy(world.spawn());
  world.spawn_in("level", Health{5});
  const Entity outside = world.spawn();
  world.remove_space("level");
  EXPECT_FALSE(world.has_space("level"));
  EXPECT_EQ(world.size(), 1U);
  EXPECT_TRUE(world.contains(outside));
}

TEST_F(Spaces, AHookMayRemoveItsOwnSpaceAndMakeItAgain) {
  world.add_space("level");
  const Entity boss = world.spawn_in("level", Health{});
  world.spawn_in("level", Label{"old"});
  log_labels();
  world.on_remove<Health>([&](World& w, Entity entity) {
    w.remove_space("level");
    EXPECT_TRUE(w.contains(entity));
    EXPECT_EQ(w.spaces(), Log{"main"});
    EXPECT_THROW(w.spawn_in(""), std::invalid_argument);
    w.add_space("level");
    w.spawn_in("level", Label{"new"});
  });
  world.destroy(boss);
  EXPECT_EQ(log, (Log{"-old", "+new"}));
  EXPECT_EQ(world.spaces(), (Log{"level", "main"}));
  EXPECT_EQ(world.size(), 1U);
}

}  // namespace
}  // namespace belay::test
