#pragma once

#include <belay/key.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace belay {

class Entity;
class World;

/// Names an entity inside the game's state: 8 bytes, the same on every peer. Store this in components.
/// After a rollback, an id from the discarded future may be issued again; host code keeps an Entity.
using EntityId = Key<Entity>;

/// Names an entity in host code. It resolves exactly when the present state of its world descends from its spawn and
/// the entity is alive. The default value is empty.
class Entity {
 public:
  constexpr Entity() = default;

  constexpr EntityId id() const { return id_; }
  /// False for the empty handle. Ask World::contains whether the entity is alive.
  constexpr explicit operator bool() const { return static_cast<bool>(id_); }
  constexpr auto operator<=>(const Entity&) const = default;

 private:
  friend class Handle;
  friend class World;
  constexpr Entity(EntityId id, std::uint64_t epoch) : id_(id), epoch_(epoch) {}

  EntityId id_;
  std::uint64_t epoch_ = 0;
};

/// A parameter that takes an Entity or an EntityId. Keep one of those, not this.
class Handle {
 public:
  constexpr Handle() = default;
  constexpr Handle(Entity entity) : id_(entity.id_), epoch_(entity.epoch_) {}
  constexpr Handle(EntityId id) : id_(id) {}

 private:
  friend class World;
  EntityId id_;
  std::uint64_t epoch_ = 0;  // 0 matches any epoch
};

}  // namespace belay

template <>
struct std::hash<belay::Entity> {
  std::size_t operator()(belay::Entity entity) const noexcept { return entity.id().bits(); }
};
