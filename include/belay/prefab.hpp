#pragma once

#include <belay/files.hpp>
#include <belay/world.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace belay {

class Prefabs;

namespace detail {
struct PrefabSet;
const PrefabSet& set_of(const Prefabs& prefabs);
}  // namespace detail

/// The component of each child that a prefab has made.
struct PrefabChild {
  /// As in the prefab, or "#1", "#2"... for those that have none.
  std::string name;
};

/// Entities described in JSON files. The file `enemies/ship.prefab.json` is the prefab "enemies/ship", in any letter
/// case. It never changes once made, and copies are cheap.
///
/// `overrides` is nil, or a table from the names of the root's components to tables of fields, or to false to leave one
/// out. An unknown prefab, component or field throws Error, and then nothing has changed.
class Prefabs {
 public:
  /// Reads every prefab. Throws Error, naming the file and line, for one that is malformed or builds on itself.
  explicit Prefabs(const Files& files);

  /// Sorted.
  std::vector<std::string> names() const;

  Entity spawn(World& world, std::string_view prefab, const Value& overrides = {}) const;
  Entity spawn_in(World& world, std::string_view space, std::string_view prefab, const Value& overrides = {}) const;
  Entity spawn_child(World& world, Handle parent, std::string_view prefab, const Value& overrides = {}) const;
  /// As World::recreate. The children that a prefab made are recreated too, by name, so handles to them stay good;
  /// those that this prefab lacks are destroyed. Other children stay as they are.
  void recreate(World& world, Handle entity, std::string_view prefab, const Value& overrides = {}) const;

 private:
  friend const detail::PrefabSet& detail::set_of(const Prefabs& prefabs);

  std::shared_ptr<const detail::PrefabSet> set_;
};

/// The text of a prefab for the entity and its subtree. Throws Error for a reference that leads out of the subtree.
std::string save_prefab(const World& world, Handle entity);

}  // namespace belay
