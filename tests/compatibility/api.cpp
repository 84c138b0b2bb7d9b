// A host written against version 0.1 of belay::core. Later versions must leave it working: add to it, but change
// nothing.
#include <belay/belay.hpp>

#include <cstdlib>
#include <iostream>
#include <source_location>
#include <unordered_set>

namespace {

void check(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << where.file_name() << ":" << where.line() << ": the check failed\n";
  std::exit(1);
}

template <class Exception, class F>
bool throws(F action) {
  try {
    action();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

enum class Team { red, blue };

struct Position {
  double x = 0, y = 0;
  void shift(double by) { x += by; }
};

struct Unit {
  Team team = Team::red;
  std::string name;
  belay::EntityId target;
  std::vector<int> items;
  std::optional<Position> goal;
};

struct Score {
  int points = 0;
};

struct Scratch {
  belay::SlotMap<int> numbers;
};

struct Wind : belay::StatePart {
  double speed = 0;
  void snapshot(std::any& copy) const override { reuse<double>(copy) = speed; }
  void restore(const std::any& copy) override { speed = std::any_cast<double>(copy); }
  void visit(belay::Visitor& visitor) const override { visitor.field("speed", speed); }
  std::size_t size() const override { return sizeof speed; }
};

void describe(belay::World& world) {
  world.describe<Team>("Team").value("red", Team::red).value("blue", Team::blue);
  world.describe<Position>("Position")
      .field("x", &Position::x)
      .field("y", &Position::y)
      .method("shift", &Position::shift);
  world.describe<Unit>("Unit")
      .field("team", &Unit::team)
      .field("name", &Unit::name)
      .field("target", &Unit::target)
      .field("items", &Unit::items)
      .field("goal", &Unit::goal)
      .spawn_if([](const Unit& unit) { return unit.name != "nobody"; });
  world.describe<Score>("Score").field("points", &Score::points);
  world.describe<Scratch>("Scratch").transient();
}

void use_handles() {
  belay::World world;
  describe(world);
  const belay::Entity entity = world.spawn(Position{1, 2}, Unit{});
  const belay::EntityId id = entity.id();
  check(id.bits() == 1U << 24U && belay::EntityId::from_bits(id.bits()) == id && id.slot() == 0 &&
        id.generation() == 1);
  check(world.contains(id) && world.entity(id) == entity && world.number(entity) == 1 && world.size() == 1);
  check(std::unordered_set{entity}.contains(entity) && std::unordered_set{id}.contains(id));
  check(world.try_get<Position>(id)->x == 1 && world.get<Position>(entity).y == 2 && world.inspect<Position>(entity));
  check(!world.spawn(Unit{.name = "nobody"}));

  const belay::Ref<Position> ref = world.ref<Position>(entity);
  check(ref && ref->x == 1 && ref.try_get() == &*ref && ref.entity() == entity);
  world.add(entity, Score{});
  check(world.has<Score>(entity) && world.remove<Score>(entity));
  check(throws<belay::MissingComponent>([&] { world.get<Score>(entity); }));
  world.recreate(entity, Position{5, 0});
  world.each<Position>([](Position& position) { position.shift(1); });
  world.each<const Position>(
      [&](belay::Entity same, const Position& position) { check(same == entity && position.x == 6); });

  world.add(entity, "Unit", belay::Value::table({{"team", "blue"}, {"items", belay::Value::list({1, 2})}}));
  world.write(entity, "Unit", belay::Value::table({{"target", entity}}));
  check(world.read(entity, "Unit")["target"].as_entity() == id && world.get<Unit>(entity).team == Team::blue);
  check(world.components(entity) == std::vector<std::string>{"Position", "Unit"} && world.has(entity, "Unit"));
  world.each({"Position", "Unit"}, [&](belay::Entity same) { world.remove(same, "Unit"); });
  check(!world.has<Unit>(entity) && world.destroy(entity) && !world.destroy(entity) && !ref);
  check(throws<belay::StaleHandle>([&] { world.get<Position>(entity); }));
}

void use_structure() {
  belay::World world;
  world.add_space("level");
  const belay::Entity parent = world.spawn_in("level", Score{});
  const belay::Entity child = world.spawn_child(parent);
  check(world.parent(child) == parent && world.children(parent).size() == 1 && world.space(child) == "level");
  world.set_parent(child, {});
  world.pause("level");
  check(world.paused("level") && world.has_space("level") && world.spaces().size() == 2);
  world.each_in<Score>("level", [](Score& score) { ++score.points; });
  world.resume("level");
  check(world.get<Score>(parent).points == 1);
  world.remove_space("level");
  check(world.size() == 0);

  belay::Tree<int> tree;
  const belay::Tree<int>::Key root = tree.insert(1);
  check(tree.parent(tree.insert(2, root)) == root && tree.children(root).size() == 1 && tree.erase(root));
  belay::SlotMap<int> map;
  const belay::SlotMap<int>::Key key = map.insert(3);
  check(map.get(key) == 3 && map.erase(key) && map.try_get(key) == nullptr && map.empty());
}

void use_time() {
  belay::World world(42);
  std::string log;
  world.system("late", [&](belay::World& w, double) { w.effect("sound", "a.wav"); });
  world.system("early", [&](belay::World&, double) { log += "early "; }, belay::Phase::early);
  world.on("hit", [&](belay::World&, const belay::Event& event) { log += event.arguments[0].to_string() + " "; });
  world.on_add<Score>([&](belay::World&, belay::Entity) { log += "add "; });
  check(world.cancel(world.on_remove<Score>([&](belay::World&, belay::Entity) { log += "remove "; })));
  world.on_effect([&](const belay::Effect& effect) {
    if (effect.status == belay::Effect::Status::confirm) log += effect.payload.as_string();
  });
  const belay::Entity entity = world.spawn(Score{});
  world.emit("hit", 1);
  world.send(entity, "hit", 2.5);
  world.emit_after(1, "hit", true);
  world.send_after(entity, 1, "hit", "x");
  check(world.timers().size() == 2);
  world.step(1.0 / 60);
  check(log == "add 1 2.5 early true \"x\" a.wav" && world.tick() == 1 && !world.failed());
  check(throws<std::invalid_argument>([&] { world.step(0); }));

  check(world.random().bits() == 0x15780b2e0c2ec716 && belay::Random(1).integer(1, 1) == 1);
  check(belay::math::sin(1) == 0x1.aed548f090ceep-1 && belay::math::pow(2, 0.5) == 0x1.6a09e667f3bcdp+0);
}

void add_scoring(belay::World& world) {
  describe(world);
  world.system("score", [](belay::World& w, double) {
    for (const belay::Input& input : w.singleton<belay::Inputs>().now) {
      w.singleton<Score>().points += belay::Controls::from_input(input).x;
    }
  });
}

void use_rollback() {
  belay::World world;
  add_scoring(world);
  const auto wind = std::make_shared<Wind>();
  world.add_part("wind", wind);
  int restores = 0;
  world.on_restore([&](belay::World&) { ++restores; });
  belay::Snapshot calm;
  world.snapshot(calm);
  const std::uint64_t checksum = world.checksum();
  const std::vector<belay::StateValue> before = belay::list_state(world);
  wind->speed = 1;
  check(belay::diff(before, belay::list_state(world)).at(0).path == "wind.speed");
  world.restore(calm);
  check(world.checksum() == checksum && restores == 1 && calm.tick() == 0 && calm.size() >= sizeof(double) &&
        !calm.empty());

  const std::vector<belay::Input> idle(2);
  belay::Tick confirmed = 0;
  belay::History history(
      world, {.dt = 0.1, .depth = 4, .on_confirm = [&](const belay::ConfirmedTick& done) { confirmed = done.tick; }});
  for (int i = 0; i < 3; ++i) history.advance(idle);
  check(history.correct(2, 1, belay::Controls{.x = 7}.to_input()) && history.resimulate() == 2);
  history.confirm(2);
  history.rewind(2);
  check(confirmed == 2 && history.tick() == 2 && world.singleton<Score>().points == 7);

  belay::SyncTest test(world, {.depth = 2});
  test.advance(idle);
  int hidden = 0;
  world.system("hide", [&](belay::World&, double) { wind->speed = ++hidden; });
  check(throws<belay::Desync>([&] { test.advance(idle); }));
}

struct Note {
  belay::Asset<std::string> text;
  belay::EntityId author;
};

void describe_notes(belay::World& world) {
  world.describe<Note>("Note")
      .field("text", &Note::text)
      .field("author", &Note::author)
      .renamed_from("Memo")
      .version(2);
  world.assets().set_files(belay::Files::memory({{"Hello.txt", "hello"}}));
  world.assets().set_loader<std::string>([](std::string_view bytes, std::string_view) { return std::string(bytes); });
  belay::set_game_version(world, 2, [](belay::World&, int) {});
}

void use_files() {
  belay::World world;
  describe_notes(world);
  const belay::Prefabs prefabs(belay::Files::memory(
      {{"note.prefab.json", R"({"components": {"Memo": {"text": "hello.txt", "author": {"$entity": "."}}}})"}}));
  const belay::Entity note = prefabs.spawn(world, prefabs.names().at(0));
  const std::string before = belay::save(world);
  prefabs.recreate(world, prefabs.spawn_child(world, note, "note"), "note");
  check(!belay::diff(belay::list_save(before), belay::list_save(belay::save(world))).empty());
  check(belay::save_prefab(world, note).find("children") != std::string::npos);

  belay::World loaded;
  describe_notes(loaded);
  check(belay::load(loaded, before, "slot").empty() && loaded.get<Note>(note.id()).author == note.id());
  check(*loaded.get<Note>(note.id()).text == "hello" && loaded.assets().list().size() == 1);
}

}  // namespace

int main() {
  use_handles();
  use_structure();
  use_time();
  use_rollback();
  use_files();
}
