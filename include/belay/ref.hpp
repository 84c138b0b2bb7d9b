#pragma once

#include <belay/entity.hpp>

#include <memory>
#include <utility>

namespace belay {

/// A checked pointer to a component, for host code with no world at hand. It follows removing and re-adding, and never
/// keeps the world or the entity alive. The default value is empty. See World::ref.
template <class T>
class Ref {
 public:
  Ref() = default;

  /// Null if the world, the entity or the component is gone.
  T* try_get() const;
  /// Throws StaleHandle or MissingComponent.
  T& operator*() const;
  T* operator->() const { return &**this; }
  explicit operator bool() const { return try_get() != nullptr; }

  Entity entity() const { return entity_; }
  bool operator==(const Ref& other) const { return entity_ == other.entity_; }

 private:
  friend class World;
  Ref(std::shared_ptr<World*> world, Entity entity) : world_(std::move(world)), entity_(entity) {}

  std::shared_ptr<World*> world_;  // the world clears this as it dies
  Entity entity_;
};

}  // namespace belay
