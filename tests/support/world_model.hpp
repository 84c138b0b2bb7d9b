#pragma once

#include <belay/world.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace belay::test {

/// Does the same random things to a world and to plain maps, and throws std::runtime_error when they disagree.
class WorldModel {
 public:
  /// `draw(n)` gives a number below n.
  explicit WorldModel(std::function<std::size_t(std::size_t)> draw) : draw_(std::move(draw)) {
    world_.describe<Number>("Number").field("value", &Number::value);
    world_.describe<Name>("Name").field("text", &Name::text);
    world_.describe<Wide>("Wide").field("value", &Wide::value);
    world_.on_add<Wide>([this](World&, Entity) { ++hooked_; });
    world_.on_remove<Wide>([this](World&, Entity) { --hooked_; });
  }

  void act() {
    switch (draw_(40)) {
      case 0: return snapshot();
      case 1: return restore();
      case 2: return query();
      case 3: return spawn_many();
      case 4: return destroy_many();
      case 5: return toggle_space();
      default: return change();
    }
  }

  void compare() {
    std::vector<EntityId> expected;
    long wide = 0;
    for (const auto& [slot, record] : now_.alive) {
      const Entity entity = record.entity;
      expected.push_back(entity.id());
      wide += record.wide ? 1 : 0;
      require(world_.number(entity) == record.number && world_.space(entity) == record.space, "number or space");
      require(world_.parent(entity) == record.parent && world_.children(entity) == record.children, "hierarchy");
      require(holds(entity, &Number::value, record.value) && holds(entity, &Name::text, record.name) &&
                  holds(entity, &Wide::value, record.wide),
              "components");
    }
    std::vector<EntityId> visited;
    world_.each([&](Entity entity) { visited.push_back(entity.id()); });
    require(visited == expected && world_.size() == expected.size(), "the list of entities");
    require(hooked_ == wide, "hooks");
    for (const Entity entity : issued_) require(world_.contains(entity) == (find(entity) != nullptr), "an old handle");
  }

 private:
  struct Number {
    std::int64_t value = 0;
  };
  struct Name {
    std::string text;
  };
  struct alignas(128) Wide {
    std::int64_t value = 0;
  };
  struct Record {
    Entity entity;
    std::uint64_t number = 0;
    std::string space;
    Entity parent;
    std::vector<Entity> children;
    std::optional<std::int64_t> value, wide;
    std::optional<std::string> name;
  };
  struct State {
    std::map<std::uint32_t, Record> alive;
    std::vector<std::uint32_t> generations;
    std::set<std::uint32_t> free;
    std::uint64_t spawned = 0;
    bool has_level = false;
  };
  struct Saved {
    Snapshot snapshot;
    State state;
    std::uint64_t checksum = 0;
    long hooked = 0;
  };

  static void require(bool holds, const char* what) {
    if (!holds) throw std::runtime_error(std::string("the world and its model disagree on ") + what);
  }
  template <class Refusal, class F>
  static void require_refusal(F action, const char* what) {
    try {
      action();
    } catch (const Refusal&) {
      return;
    }
    require(false, what);
  }
  template <class T, class F>
  bool holds(Entity entity, F T::* field, const std::optional<F>& expected) const {
    const T* found = world_.try_get<T>(entity);
    if (found == nullptr) return !expected;
    return found->*field == expected && reinterpret_cast<std::uintptr_t>(found) % alignof(T) == 0;
  }

  Record* find(Entity entity) {
    const auto found = now_.alive.find(entity.id().slot());
    return found != now_.alive.end() && found->second.entity == entity ? &found->second : nullptr;
  }
  // Mostly a live entity.
  Entity pick() {
    if (draw_(8) == 0 || now_.alive.empty()) return issued_[draw_(issued_.size())];
    const auto found = now_.alive.lower_bound(static_cast<std::uint32_t>(draw_(now_.generations.size())));
    return (found != now_.alive.end() ? found : now_.alive.begin())->second.entity;
  }
  std::int64_t fresh_value() { return ++last_value_; }
  std::string fresh_name() { return std::string(draw_(2) * 30, '-') + std::to_string(fresh_value()); }

  Record& note_spawn(Entity entity, std::string space) {
    auto slot = static_cast<std::uint32_t>(now_.generations.size());
    if (now_.free.empty()) {
      now_.generations.push_back(0);
    } else {
      slot = now_.free.extract(now_.free.begin()).value();
    }
    require(entity.id() == EntityId(slot, ++now_.generations[slot]), "a new id");
    issued_.push_back(entity);
    return now_.alive[slot] = {entity, ++now_.spawned, std::move(space)};
  }
  void note_parent(Record& record, Entity parent) {
    if (Record* old = find(record.parent)) std::erase(old->children, record.entity);
    record.parent = parent;
    if (parent) find(parent)->children.push_back(record.entity);
  }
  void note_destroy(Entity entity) {
    Record* record = find(entity);
    if (record == nullptr) return;
    while (!record->children.empty()) note_destroy(record->children.back());
    note_parent(*record, {});
    now_.alive.erase(entity.id().slot());
    (in_query_ ? freed_in_query_ : now_.free).insert(entity.id().slot());
  }

  void spawn(bool named) {
    const std::string space = now_.has_level && draw_(3) == 0 ? "level" : "main";
    const Number number{fresh_value()};
    const Name name{fresh_name()};
    Record& record = note_spawn(named ? world_.spawn_in(space, number, name) : world_.spawn_in(space, number), space);
    record.value = number.value;
    if (named) record.name = name.text;
  }
  void spawn_many() {
    const bool named = draw_(2) == 0;
    for (std::size_t count = draw_(700); count > 0 && now_.alive.size() < 2500; --count) spawn(named);
  }
  void destroy(Entity entity) {
    require(world_.destroy(entity) == (find(entity) != nullptr), "the result of destroy");
    note_destroy(entity);
  }
  void destroy_many() {
    const auto from = static_cast<std::uint32_t>(draw_(now_.generations.size() + 1));
    for (std::size_t count = draw_(500); count > 0 && now_.alive.lower_bound(from) != now_.alive.end(); --count) {
      destroy(now_.alive.lower_bound(from)->second.entity);
    }
  }
  template <class T, class F>
  void toggle(Entity entity, std::optional<F>& held, const F& value) {
    if (held) {
      require_refusal<std::invalid_argument>([&] { world_.add(entity, T{value}); }, "adding twice");
      require(world_.remove<T>(entity), "the result of remove");
      held.reset();
    } else {
      require(!world_.remove<T>(entity), "the result of remove");
      world_.add(entity, T{value});
      held = value;
    }
  }
  void reparent(Record& record) {
    Record* parent = draw_(4) == 0 ? nullptr : find(pick());
    bool refused = parent != nullptr && parent->space != record.space;
    for (const Record* above = parent; above != nullptr; above = find(above->parent)) refused |= above == &record;
    const Entity target = parent != nullptr ? parent->entity : Entity();
    if (refused) {
      return require_refusal<std::invalid_argument>([&] { world_.set_parent(record.entity, target); }, "a bad parent");
    }
    world_.set_parent(record.entity, target);
    note_parent(record, target);
  }

  void change() {
    const Entity entity = pick();
    const std::size_t choice = draw_(10);
    if (choice == 0) return spawn(draw_(2) == 0);
    if (choice == 1) return destroy(entity);
    Record* record = find(entity);
    if (record == nullptr) return require_refusal<StaleHandle>([&] { world_.recreate(entity); }, "a stale handle");
    switch (choice) {
      case 2: return toggle<Number>(entity, record->value, fresh_value());
      case 3: return toggle<Name>(entity, record->name, fresh_name());
      case 4: return toggle<Wide>(entity, record->wide, fresh_value());
      case 5:
        record->value.reset();
        record->name = fresh_name();
        record->wide = fresh_value();
        return world_.recreate(entity, Name{*record->name}, Wide{*record->wide});
      case 6: return note_parent(note_spawn(world_.spawn_child(entity), record->space), entity);
      default: return reparent(*record);
    }
  }

  void toggle_space() {
    now_.has_level = !now_.has_level;
    if (now_.has_level) return world_.add_space("level");
    world_.remove_space("level");
    for (const auto& [slot, record] : State(now_).alive) {
      if (record.space == "level") note_destroy(record.entity);
    }
  }

  void query() {
    const bool one_space = draw_(3) == 0;
    const std::size_t rarity = 1 + draw_(100);
    const std::uint64_t last_number = now_.spawned;
    std::uint32_t cursor = 0;
    const auto next_match = [&] {
      for (auto next = now_.alive.lower_bound(cursor); next != now_.alive.end(); ++next) {
        const Record& record = next->second;
        if (record.value && record.name && record.number <= last_number && (!one_space || record.space == "main")) {
          return record.entity;
        }
      }
      return Entity();
    };
    const auto visit = [&](Entity entity, Number& number, const Name& name) {
      require(entity == next_match() && name.text == find(entity)->name, "the next entity of a query");
      cursor = entity.id().slot() + 1;
      find(entity)->value = number.value = fresh_value();
      if (draw_(rarity) == 0) draw_(4) == 0 ? destroy(entity) : change();
      require(!name.text.empty(), "a reference that the callback holds");
    };
    in_query_ = true;
    one_space ? world_.each_in<Number, const Name>("main", visit) : world_.each<Number, const Name>(visit);
    in_query_ = false;
    require(!next_match(), "the end of a query");
    now_.free.merge(freed_in_query_);
  }

  void snapshot() {
    Saved& saved = saved_[draw_(saved_.size())];
    world_.snapshot(saved.snapshot);
    saved.state = now_;
    saved.checksum = world_.checksum();
    saved.hooked = hooked_;
  }
  void restore() {
    const Saved& saved = saved_[draw_(saved_.size())];
    if (saved.snapshot.empty()) return;
    hooked_ = saved.hooked;
    world_.restore(saved.snapshot);
    now_ = saved.state;
    require(world_.checksum() == saved.checksum, "the checksum after a restore");
  }

  std::function<std::size_t(std::size_t)> draw_;
  World world_;
  State now_;
  std::vector<Entity> issued_{Entity()};
  std::array<Saved, 3> saved_;
  std::set<std::uint32_t> freed_in_query_;
  bool in_query_ = false;
  long hooked_ = 0;
  std::int64_t last_value_ = 0;
};

}  // namespace belay::test
