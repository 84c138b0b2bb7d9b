#include "world/spaces.hpp"

#include "base/text.hpp"
#include "world/state.hpp"

namespace belay {
namespace detail {

SpaceKey Spaces::add(std::string name) {
  if (name.empty()) throw std::invalid_argument("a space needs a name");
  if (find(name)) throw std::invalid_argument(concat("there already is a space named '", name, "'"));
  if (all.size() == max_count) throw std::overflow_error(concat("a world has at most ", max_count, " spaces"));
  return all.insert({std::move(name)});
}

SpaceKey Spaces::find(std::string_view name) const {
  SpaceKey found;
  all.each([&](SpaceKey key, const Space& space) {
    if (space.name == name && !name.empty()) found = key;
  });
  return found;
}

SpaceKey Spaces::require(std::string_view name) const {
  if (const SpaceKey key = find(name)) return key;
  throw std::invalid_argument(concat("there is no space named '", name, "'", suggest(name, names())));
}

std::vector<std::string> Spaces::names() const {
  std::vector<std::string> sorted;
  all.each([&](SpaceKey, const Space& space) {
    if (!space.name.empty()) sorted.push_back(space.name);
  });
  std::ranges::sort(sorted);
  return sorted;
}

void Spaces::visit(Visitor& visitor) const {
  for (const std::string& name : names()) {
    visitor.field(concat("space ", quoted_text(name), ", paused"), all.get(find(name)).paused);
  }
}

void State::set_paused(SpaceKey key, bool paused) {
  if (std::exchange(spaces.all.get(key).paused, paused) == paused) return;
  for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot].space == key.slot() && entities.id_at(slot)) entities.set_paused(slot, paused);
  }
  changed();
  if (scripts != nullptr) scripts->pause_changed();
}

void State::remove_space(SpaceKey key) {
  if (key.slot() == 0) throw std::invalid_argument("the space 'main' cannot be removed");
  if (std::exchange(spaces.all.get(key).removing, true)) return;
  const Busy busy(*this);
  FirstError error;
  for (bool found = true; found;) {
    found = false;
    for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
      const EntityId id = entities.id_at(slot);
      if (!id || slots[slot].space != key.slot() || entities.links(slot).parent != no_slot) continue;
      error.attempt([&] { found = destroy(id) || found; });
    }
  }
  // What is left is being destroyed by a call further out, whose hooks may still ask for its space. The name is
  // given up now, and the space itself when that call is done.
  spaces.all.get(key).name.clear();
  removed_spaces_.push_back(key);
  if (doomed_.empty()) drop_removed_spaces();
  error.rethrow();
}

void State::drop_removed_spaces() {
  while (!removed_spaces_.empty()) {
    const SpaceKey key = removed_spaces_.back();
    const auto in_space = [&](const Slot& slot) { return slot.space == key.slot(); };
    if (const auto left = std::ranges::find_if(slots, in_space); left != slots.end()) {
      destroy(entities.id_at(static_cast<std::uint32_t>(left - slots.begin())));
      continue;
    }
    removed_spaces_.pop_back();
    timers.clear_space(key.slot());
    spaces.all.erase(key);
    changed();
  }
}

}  // namespace detail

using detail::state_of;

void World::add_space(std::string name) { state_of(*this).spaces.add(std::move(name)); }

void World::remove_space(std::string_view name) { state_of(*this).remove_space(state_of(*this).spaces.require(name)); }

bool World::has_space(std::string_view name) const { return static_cast<bool>(state_of(*this).spaces.find(name)); }

void World::pause(std::string_view space) { state_of(*this).set_paused(state_of(*this).spaces.require(space), true); }

void World::resume(std::string_view space) { state_of(*this).set_paused(state_of(*this).spaces.require(space), false); }

bool World::paused(std::string_view space) const {
  const detail::Spaces& spaces = state_of(*this).spaces;
  return spaces.all.get(spaces.require(space)).paused;
}

std::string World::space(Handle entity) const {
  return state_of(*this).spaces.at(storage_->slots[resolve(entity, "find the space of").slot()].space).name;
}

std::vector<std::string> World::spaces() const { return state_of(*this).spaces.names(); }

}  // namespace belay
