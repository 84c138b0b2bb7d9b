#include <thread>

#include "scene.hpp"
#include "support/world_model.hpp"
#include "world/state.hpp"

namespace belay::test {
namespace {

using Handles = Scene;

static_assert(sizeof(EntityId) == 8 && sizeof(Entity) == 16 && std::is_trivially_copyable_v<Entity>);
static_assert(!std::is_copy_constructible_v<World> && !std::is_move_constructible_v<World>);

struct Private {
  std::string text;
};

// The state after a long life: one free slot that has had this generation, and this many spawns.
void age(World& world, std::uint32_t generation, std::uint64_t spawns) {
  detail::state_of(world).entities.rebuild({{generation | detail::Slot::dead}}, spawns);
}

void expect_stale(World& world, Handle handle) {
  const std::uint64_t before = world.checksum();
  EXPECT_FALSE(world.contains(handle) || world.has<Position>(handle) || world.has(handle, "Position"));
  EXPECT_FALSE(world.entity(handle) || world.try_get<Position>(handle) || world.inspect<Position>(handle));
  EXPECT_FALSE(world.ref<Position>(handle) || world.remove<Position>(handle) || world.destroy(handle));
  EXPECT_EQ(world.number(handle), 0U);
  EXPECT_TRUE(contains(thrown<StaleHandle>([&] { world.get<Position>(handle); }), "stale handle: cannot get Position"));
  EXPECT_THROW(world.add(handle, Health{}), StaleHandle);
  EXPECT_THROW(world.recreate(handle), StaleHandle);
  EXPECT_THROW(world.spawn_child(handle), StaleHandle);
  EXPECT_THROW(world.set_parent(handle, {}), StaleHandle);
  EXPECT_THROW(world.parent(handle), StaleHandle);
  EXPECT_THROW(world.children(handle), StaleHandle);
  EXPECT_THROW(world.space(handle), StaleHandle);
  EXPECT_THROW(world.components(handle), StaleHandle);
  EXPECT_THROW(world.read(handle, "Position"), StaleHandle);
  EXPECT_THROW(world.send(handle, "hit"), StaleHandle);
  EXPECT_THROW(world.send_after(handle, 1, "hit"), StaleHandle);
  EXPECT_EQ(world.checksum(), before);
}

TEST(World, AgreesWithAMapModel) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    WorldModel model([&](std::size_t count) { return random.bits() % count; });
    for (int i = 1; i <= 500; ++i) {
      model.act();
      if (i % 25 == 0) model.compare();
    }
  }
}

TEST_F(Handles, EmptyOnesAndInventedOnesDoNothing) {
  expect_stale(world, Entity());
  world.spawn(Position{});
  for (const EntityId id : {EntityId(), EntityId(0, 2), EntityId(1, 1), EntityId(EntityId::max_slot, 1)}) {
    expect_stale(world, id);
  }
  EXPECT_FALSE(Ref<Position>());
  EXPECT_THROW(*Ref<Position>(), StaleHandle);
}

TEST_F(Handles, ADestroyedEntityStaysGoneWhenItsSlotIsReused) {
  const Entity first = world.spawn(Position{1, 2});
  EXPECT_TRUE(world.destroy(first.id()));
  expect_stale(world, first);
  const Entity second = world.spawn(Position{3, 4});
  EXPECT_EQ(second.id().slot(), first.id().slot());
  EXPECT_EQ(world.number(second), 2U);
  expect_stale(world, first);
  expect_stale(world, first.id());
}

TEST_F(Handles, AMissingComponentIsNamed) {
  const Entity entity = world.spawn(Position{});
  EXPECT_TRUE(contains(thrown<MissingComponent>([&] { world.get<Health>(entity); }), "entity #1 has no Health"));
  EXPECT_FALSE(world.has<Private>(entity) || world.remove<Private>(entity));
}

TEST_F(Handles, AGenerationNeverWraps) {
  age(world, EntityId::max_generation - 1, 0);
  const Entity last = world.spawn(Position{});
  EXPECT_EQ(last.id(), EntityId(0, EntityId::max_generation));
  world.destroy(last);
  world.restore(snapshot());
  EXPECT_EQ(world.spawn(Position{}).id(), EntityId(1, 1));
  expect_stale(world, last.id());
  expect_stale(world, EntityId(0, 1));
}

TEST_F(Handles, RunningOutOfNumbersChangesNothing) {
  age(world, 1, detail::EntityTable::max_number - 1);
  const Entity last = world.spawn();
  EXPECT_EQ(world.number(last), detail::EntityTable::max_number);
  for (int i = 0; i < 2; ++i) {
    const std::uint64_t before = world.checksum();
    EXPECT_THROW(world.spawn(Position{}), std::overflow_error);
    EXPECT_EQ(world.checksum(), before);
    world.destroy(last);
  }
}

#ifdef NDEBUG  // these take minutes without optimisation
TEST_F(Handles, RunningOutOfSlotsChangesNothing) {
  Entity last;
  for (std::uint32_t slot = 0; slot <= EntityId::max_slot; ++slot) last = world.spawn();
  EXPECT_THROW(world.spawn(Position{}), std::overflow_error);
  EXPECT_EQ(world.size(), EntityId::max_slot + 1U);
  world.destroy(last);
  EXPECT_EQ(world.number(world.spawn()), EntityId::max_slot + 2U);
}

TEST(SlotMap, AGenerationNeverWraps) {
  SlotMap<int> map;
  const auto first = map.insert(0);
  auto key = first;
  while (key.slot() == 0 && map.erase(key)) key = map.insert(0);
  EXPECT_EQ(key, SlotMap<int>::Key(1, 1));
  EXPECT_FALSE(map.contains(first));
}
#endif

TEST_F(Handles, AFailedSpawnChangesNothing) {
  log_labels();
  world.describe<Health>("Health").spawn_if([](const Health& health) { return health.points > 0; });
  const std::uint64_t before = world.checksum();
  Fragile::armed = true;
  EXPECT_EQ(thrown([&] { world.spawn(Position{}, Label{"a"}, Fragile{}); }), "fragile");
  EXPECT_FALSE(world.spawn(Label{"b"}, Health{0}));
  EXPECT_THROW(world.spawn_in("nowhere", Label{"c"}), std::invalid_argument);
  EXPECT_EQ(world.checksum(), before);
  EXPECT_EQ(log, Log{});

  const Entity next = world.spawn();
  EXPECT_EQ(next.id(), EntityId(0, 1));
  EXPECT_EQ(world.number(next), 1U);
  EXPECT_THROW(world.add(next, Fragile{}), std::runtime_error);
  EXPECT_EQ(world.components(next), Log{});
}

TEST_F(Handles, AnotherWorldsHandleDoesNotResolve) {
  World other;
  const Entity foreign = other.spawn(Position{});
  ASSERT_EQ(world.spawn(Position{}).id(), foreign.id());
  expect_stale(world, foreign);
}

TEST_F(Handles, ADeadWorldsHandleDoesNotActInANewOneAtItsAddress) {
  std::optional<World> place(std::in_place);
  const Entity old = place->spawn(Position{});
  const Ref<Position> ref = place->ref<Position>(old);
  describe_scene(place.emplace());
  ASSERT_EQ(place->spawn(Position{}).id(), old.id());
  expect_stale(*place, old);
  EXPECT_FALSE(ref);
  EXPECT_TRUE(contains(thrown<StaleHandle>([&] { ref->x = 1; }), "its world is gone"));
}

TEST_F(Handles, AnEntityResolvesExactlyWhenThePresentDescendsFromItsSpawn) {
  const Entity old = world.spawn(Position{1});
  const Snapshot fork = snapshot();
  const Entity left = world.spawn(Position{2});
  const Ref<Position> left_ref = world.ref<Position>(left);
  world.destroy(old);
  const Snapshot left_future = snapshot();

  world.restore(fork);
  EXPECT_EQ(world.get<Position>(old).x, 1);
  const Entity right = world.spawn(Position{3});
  ASSERT_EQ(right.id(), left.id());
  expect_stale(world, left);
  EXPECT_FALSE(left_ref);

  world.restore(left_future);
  EXPECT_EQ(left_ref->x, 2);
  EXPECT_EQ(world.entity(left.id()), left);
  expect_stale(world, right);
  expect_stale(world, old);
}

TEST_F(Handles, IdsInComponentsSurviveARestore) {
  struct Target {
    EntityId id;
  };
  for (int i = 0; i < 3; ++i) world.destroy(world.spawn());
  const Entity prey = world.spawn(Health{7});
  const Entity hunter = world.spawn(Target{prey.id()});
  const Snapshot saved = snapshot();
  world.each([&](Entity entity) { world.destroy(entity); });
  world.spawn(Health{8});
  world.restore(saved);
  EXPECT_EQ(world.get<Health>(world.get<Target>(hunter).id).points, 7);
  EXPECT_EQ(world.number(prey), 4U);
}

TEST_F(Handles, ARefFollowsItsComponentAndAnInspectedCopyStays) {
  const Entity entity = world.spawn(Label{"first"});
  const Ref<Label> ref = world.ref<Label>(entity);
  const std::optional<Label> copy = world.inspect<Label>(entity);
  world.remove<Label>(entity);
  EXPECT_THROW(*ref, MissingComponent);
  world.add(entity, Label{"second"});
  EXPECT_EQ(ref->text, "second");
  world.recreate(entity, Label{"third"});
  EXPECT_EQ(world.ref<const Label>(entity)->text, "third");
  world.destroy(entity);
  EXPECT_THROW(*ref, StaleHandle);
  EXPECT_EQ(copy->text, "first");
}

TEST_F(Handles, PointersStayGoodWhileOtherEntitiesComeAndGo) {
  std::vector<std::pair<Entity, const Label*>> kept;
  for (int i = 0; i < 3000; ++i) {
    const Entity entity = world.spawn();
    if (i < 1500 ? i % 50 == 0 : true) world.add(entity, Label{std::to_string(i)});
    kept.emplace_back(entity, world.try_get<Label>(entity));
  }
  for (const auto& [entity, label] : kept) {
    if (label == nullptr) world.add(entity, Label{});
  }
  for (const auto& [entity, label] : kept) {
    if (label == nullptr) continue;
    ASSERT_EQ(world.try_get<Label>(entity), label);
    world.destroy(entity);
  }
}

TEST_F(Handles, PrivateTypesWithOneNameAreNotConfused) {
  const Entity entity = world.spawn(Private{"here"});
  world.describe<Private>("Private");
  add_private_component(world, entity);
  EXPECT_EQ(world.get<Private>(entity).text, "here");
  EXPECT_EQ(world.components(entity), (Log{"OtherPrivate", "Private"}));
}

TEST_F(Handles, WorldsOnSeveralThreadsShareNothing) {
  std::array<Entity, 4> last;
  std::array<std::uint64_t, 4> sums{};
  std::vector<std::jthread> threads;
  threads.reserve(last.size());
  for (std::size_t i = 0; i < last.size(); ++i) {
    threads.emplace_back([&, i] {
      World own;
      describe_scene(own);
      for (int n = 0; n < 2000; ++n) last[i] = own.spawn(Health{n});
      sums[i] = own.checksum();
    });
  }
  threads.clear();
  EXPECT_EQ(std::set(last.begin(), last.end()).size(), 4U);
  EXPECT_EQ(std::set(sums.begin(), sums.end()).size(), 1U);
}

}  // namespace
}  // namespace belay::test
