// Snapshots, checksums, diffs, state parts, and components by name.
#include <belay/diff.hpp>

#include <cmath>
#include <set>

#include "scene.hpp"

namespace belay::test {
namespace {

using Snapshots = Scene;
using Checksums = Scene;

struct Undescribed {
  int value = 0;
};

struct Counter final : StatePart {
  int count = 0;
  void snapshot(std::any& copy) const override { reuse<int>(copy) = count; }
  void restore(const std::any& copy) override { count = std::any_cast<int>(copy); }
  void visit(Visitor& visitor) const override { visitor.field("count", count); }
};

enum class Mood : std::uint8_t { calm, angry };

struct Everything {
  bool flag = false;
  std::int8_t small = 0;
  float ratio = 0;
  Mood mood = Mood::calm;
  EntityId other;
  Position at;
  std::vector<Label> labels;
  std::array<int, 2> pair{};
  std::optional<double> maybe;
};

Log lines(const std::vector<Difference>& differences) {
  Log text;
  for (const Difference& d : differences) text.push_back(d.path + ": " + d.left + " / " + d.right);
  return text;
}

class Fields : public Scene {
 protected:
  Fields() {
    world.describe<Mood>("Mood").value("calm", Mood::calm).value("angry", Mood::angry);
    world.describe<Everything>("Everything")
        .field("flag", &Everything::flag)
        .field("small", &Everything::small)
        .field("ratio", &Everything::ratio)
        .field("mood", &Everything::mood)
        .field("other", &Everything::other)
        .field("at", &Everything::at)
        .field("labels", &Everything::labels)
        .field("pair", &Everything::pair)
        .field("maybe", &Everything::maybe);
  }
  const Entity entity = world.spawn();
  const Value changes = Value::table({{"flag", true},
                                      {"small", -128},
                                      {"ratio", 0.5},
                                      {"mood", "angry"},
                                      {"other", entity},
                                      {"at", Value::table({{"x", 1.0}, {"y", 2.0}})},
                                      {"labels", Value::list({Value::table({{"text", "a"}})})},
                                      {"pair", Value::list({3, 4})},
                                      {"maybe", 0.0}});
};

TEST_F(Snapshots, BringBackSingletonsTheClockAndTheGenerator) {
  Score& score = world.singleton<Score>();
  score.points = 1;
  world.step(dt);
  const Snapshot saved = snapshot();
  const std::uint64_t draw = world.random().bits();
  score.points = 2;
  Label& later = world.singleton<Label>() = {"made since"};
  const Entity entity = world.spawn(Undescribed{});
  world.step(dt);
  world.on_restore([&](World& w) { log.push_back(std::to_string(w.tick())); });

  world.restore(saved);
  EXPECT_EQ(saved.tick(), 1);
  EXPECT_EQ(log, Log{"1"});
  EXPECT_EQ(score.points, 1);
  EXPECT_EQ(later.text, "");
  EXPECT_EQ(world.random().bits(), draw);
  ASSERT_EQ(world.spawn().id(), entity.id());
  EXPECT_FALSE(world.has<Undescribed>(entity.id()));
}

TEST_F(Snapshots, AreValuesThatMayOutliveTheWorld) {
  Snapshot outliving;
  {
    World other;
    other.spawn(Label{std::string(100, 'x')});
    other.snapshot(outliving);
  }
  const Entity entity = world.spawn(Label{"first"});
  EXPECT_THROW(world.restore(outliving), std::invalid_argument);
  EXPECT_THROW(world.restore(Snapshot()), std::invalid_argument);
  EXPECT_FALSE(world.failed());

  world.snapshot(outliving);
  const Snapshot copy = outliving;
  world.get<Label>(entity).text = "second";
  world.snapshot(outliving);
  world.restore(copy);
  EXPECT_EQ(world.get<Label>(entity).text, "first");
  world.restore(outliving);
  EXPECT_EQ(world.get<Label>(entity).text, "second");
}

TEST_F(Snapshots, ACopyThatThrowsLosesNothing) {
  const Entity entity = world.spawn(Label{"kept"}, Fragile{});
  const Snapshot saved = snapshot();
  Snapshot broken = saved;
  const std::uint64_t before = world.checksum();
  Fragile::armed = true;
  EXPECT_EQ(thrown([&] { world.snapshot(broken); }), "fragile");
  EXPECT_TRUE(broken.empty());
  EXPECT_FALSE(world.failed());
  world.destroy(entity);
  EXPECT_EQ(thrown([&] { world.restore(saved); }), "fragile");
  EXPECT_THROW(world.step(dt), WorldFailed);
  Fragile::armed = false;
  world.restore(saved);
  EXPECT_EQ(world.checksum(), before);
}

TEST_F(Snapshots, HoldEachValueOnceAndReleaseIt) {
  struct Holder {
    std::shared_ptr<const int> token;
  };
  const auto token = std::make_shared<const int>(0);
  for (int i = 0; i < 300; ++i) world.spawn(Holder{token});
  Snapshot saved = snapshot();
  EXPECT_EQ(token.use_count(), 601);
  world.each([&](Entity entity) { world.destroy(entity); });
  EXPECT_EQ(token.use_count(), 301);
  world.snapshot(saved);
  EXPECT_EQ(token.use_count(), 1);
}

// Ranges fill and empty in any order, so each snapshot lays its pages out in its own way.
TEST_F(Snapshots, OfALargeWorldAgreeWithAnArray) {
  constexpr std::size_t count = 40'000;
  std::vector<Entity> entities(count);
  for (Entity& entity : entities) entity = world.spawn();
  std::vector<int> model(count);  // 0 for no Health
  std::array<std::pair<Snapshot, std::vector<int>>, 3> saved;
  Random random(11);
  for (int round = 1; round <= 150; ++round) {
    const std::size_t first = random.bits() % count;
    const std::size_t end = std::min<std::size_t>(count, first + random.bits() % 12'000);
    const std::size_t stride = std::array<std::size_t, 4>{1, 1, 2, 90}[random.bits() % 4];
    const bool fill = random.bits() % 3 != 0;
    for (std::size_t i = first; i < end; i += stride) {
      model[i] = fill ? round * 100'000 + static_cast<int>(i) : 0;
      world.remove<Health>(entities[i]);
      if (fill) world.add(entities[i], Health{model[i]});
    }
    if (auto& [copy, values] = saved[random.bits() % saved.size()]; copy.empty() || random.bits() % 2 == 0) {
      world.snapshot(copy);
      values = model;
    } else {
      world.restore(copy);
      model = values;
    }
    std::vector<int> found(count);
    world.each<const Health>([&](Entity entity, const Health& health) { found[entity.id().slot()] = health.points; });
    ASSERT_EQ(found, model) << "round " << round;
  }
}

TEST_F(Snapshots, CoverAHostsPart) {
  const Snapshot without = snapshot();
  const auto counter = std::make_shared<Counter>();
  world.add_part("physics", counter);
  EXPECT_THROW(world.add_part("physics", counter), std::invalid_argument);
  EXPECT_THROW(world.add_part("null", nullptr), std::invalid_argument);
  EXPECT_THROW(world.restore(without), std::invalid_argument);

  const Snapshot zero = snapshot();
  const std::uint64_t before = world.checksum();
  counter->count = 1;
  EXPECT_NE(world.checksum(), before);
  const Snapshot one = snapshot();
  counter->count = 2;
  EXPECT_EQ(lines(diff(world, zero, one)), Log{"physics.count: 0 / 1"});
  EXPECT_EQ(counter->count, 2);
  world.restore(zero);
  EXPECT_EQ(counter->count, 0);
}

TEST_F(Checksums, ChangeWithEveryPartOfTheState) {
  const Entity a = world.spawn(Health{});
  const Entity b = world.spawn();
  const Entity c = world.spawn();
  std::set<std::uint64_t> seen{world.checksum()};
  const std::vector<std::function<void()>> changes{
      [&] { world.get<Health>(a).points = 1; }, [&] { world.remove<Health>(a); },
      [&] { world.add(b, Health{1}); },         [&] { world.add(b, Fragile{}); },
      [&] { world.set_parent(b, a); },          [&] { world.set_parent(c, a); },
      [&] { world.set_parent(b, a); },          [&] { world.singleton<Score>().points = 1; },
      [&] { world.random().bits(); },           [&] { world.step(dt); },
      [&] { world.add_space("level"); },        [&] { world.pause("level"); },
      [&] { world.emit_after(5, "ring"); },     [&] { world.destroy(a); },
      [&] { world.destroy(world.spawn()); },
  };
  for (std::size_t i = 0; i < changes.size(); ++i) {
    changes[i]();
    EXPECT_TRUE(seen.insert(world.checksum()).second) << "change " << i;
  }
}

TEST_F(Checksums, SeeTheGenerationsOfAnEmptiedWorld) {
  World other;
  for (World* each : {&world, &other}) {
    const std::array pair{each->spawn(), each->spawn()};
    each->destroy(pair[each == &world ? 0 : 1]);
    each->destroy(each->spawn());
    each->each([&](Entity entity) { each->destroy(entity); });
  }
  EXPECT_NE(world.checksum(), other.checksum());
  EXPECT_EQ(lines(diff(world, other, 1)), Log{"free slot 0, generation: 2 / 1"});
}

TEST_F(Checksums, IgnoreHowTheStateWasReached) {
  World other;
  other.spawn(Label{});
  Snapshot start;
  other.snapshot(start);
  for (int i = 0; i < 2000; ++i) other.spawn(Position{}, Health{});
  other.restore(start);
  describe_scene(other);
  other.singleton<Score>();
  other.recreate(EntityId(0, 1), Health{1}, Position{-std::nan(""), 2});

  world.spawn(Position{std::nan("1"), 2}, Health{1});
  EXPECT_EQ(world.checksum(), other.checksum());
  EXPECT_EQ(lines(diff(world, other)), Log{});
}

TEST_F(Checksums, RefuseAnUndescribedTypeByName) {
  const Entity entity = world.spawn(Undescribed{});
  EXPECT_TRUE(contains(thrown<Error>([&] { world.checksum(); }), "Undescribed is not described"));
  world.describe<Undescribed>("Cache").transient();
  const std::uint64_t with = world.checksum();
  world.remove<Undescribed>(entity);
  world.singleton<Undescribed>().value = 1;
  EXPECT_EQ(world.checksum(), with);
}

TEST_F(Checksums, ADiffIgnoresASingletonThatWasOnlyAskedFor) {
  World other;
  describe_scene(other);
  other.singleton<Score>();
  EXPECT_EQ(lines(diff(world, other)), Log{});
  EXPECT_EQ(lines(diff(other, world)), Log{});
  other.singleton<Score>().points = 1;
  EXPECT_EQ(lines(diff(world, other)), Log{"Score.points: absent / 1"});
  world.singleton<Score>();
  EXPECT_EQ(lines(diff(world, other)), Log{"Score.points: 0 / 1"});
}

TEST_F(Fields, OfEveryKindAreWrittenReadAndCompared) {
  world.add(entity, "Everything", {});
  const Snapshot defaults = snapshot();
  std::set<std::uint64_t> seen{world.checksum()};
  for (const auto& [name, value] : changes.entries()) {
    world.write(entity, "Everything", Value::table({{name, value}}));
    EXPECT_TRUE(seen.insert(world.checksum()).second) << name.as_string();
  }
  EXPECT_EQ(world.read(entity, "Everything"), changes);
  EXPECT_EQ(world.get<Everything>(entity).labels.at(0).text, "a");
  EXPECT_EQ(lines(diff(world, snapshot(), defaults, 6)),
            (Log{"entity #1, Everything.flag: true / false", "entity #1, Everything.small: -128 / 0",
                 "entity #1, Everything.ratio: 0.5 / 0.0", "entity #1, Everything.mood: \"angry\" / \"calm\"",
                 "entity #1, Everything.other: entity #1 / nil", "entity #1, Everything.at.x: 1.0 / 0.0"}));
}

TEST_F(Fields, ABadValueIsNamedAndChangesNothing) {
  world.add(entity, Everything{});
  const std::uint64_t before = world.checksum();
  const auto error = [&](const char* field, const Value& value) {
    return thrown<Error>([&] { world.write(entity, "Everything", Value::table({{"flag", true}, {field, value}})); });
  };
  EXPECT_TRUE(contains(error("small", 128), "Everything.small: 128 does not fit"));
  EXPECT_TRUE(contains(error("ratio", "x"), "Everything.ratio: expected a number"));
  EXPECT_TRUE(contains(error("mood", "sad"), "expected \"calm\" or \"angry\""));
  EXPECT_TRUE(contains(error("pair", Value::list({1})), "expected a list of 2"));
  EXPECT_TRUE(contains(error("labels", Value::list({1})), "Everything.labels[1]"));
  EXPECT_TRUE(contains(error("ration", 1), "did you mean 'ratio'?"));
  EXPECT_EQ(thrown<Error>([&] { world.add(entity, "Helth", {}); }),
            "unknown component 'Helth'; did you mean 'Health'?");
  EXPECT_THROW(world.add(entity, "Everything", {}), std::invalid_argument);
  EXPECT_THROW(world.read(entity, "Health"), MissingComponent);
  EXPECT_EQ(world.checksum(), before);
}

TEST_F(Fields, NamesMustBeNewIdentifiers) {
  EXPECT_THROW(world.describe<Undescribed>("Health"), std::invalid_argument);
  EXPECT_THROW(world.describe<Undescribed>("two words"), std::invalid_argument);
  EXPECT_THROW(world.describe<Health>("Other"), std::invalid_argument);
  EXPECT_THROW(world.describe<Health>("Health").field("points", &Health::points), std::invalid_argument);
}

}  // namespace
}  // namespace belay::test
