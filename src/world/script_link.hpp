#pragma once

#include <belay/event.hpp>

namespace belay::detail {

struct ComponentStore;

/// What a world asks of its scripts. The script layer implements it, so that this one knows nothing of Lua.
class ScriptLink {
 public:
  virtual ~ScriptLink() = default;

  /// Runs tick handlers, updates, and then the world's due timers.
  virtual void run_tick(double dt) = 0;
  /// The last thing in a step.
  virtual void end_tick() = 0;
  virtual void deliver(const Event& event) = 0;
  virtual bool has_task(std::uint64_t task) const = 0;
  virtual void resume_task(std::uint64_t task) = 0;
  virtual void pause_changed() = 0;

  // For the stores of Lua components.
  virtual void start(ComponentStore& store, EntityId entity) = 0;
  virtual void stop(ComponentStore& store, EntityId entity) = 0;
  /// The proxy is about to go. This runs no script and does not throw.
  virtual void retire(ComponentStore& store, EntityId entity) = 0;
  virtual void add(ComponentStore& store, EntityId entity, const Value& fields) = 0;
  virtual Value read(const ComponentStore& store, EntityId entity) = 0;
  virtual void write(ComponentStore& store, EntityId entity, const Value& fields) = 0;
  /// `fields` go into the table that `path` reaches, which read() has shown to be there.
  virtual void write_inside(ComponentStore& store, EntityId entity, std::span<const Value> path,
                            const Value& fields) = 0;
};

}  // namespace belay::detail
