#pragma once

#include <belay/diff.hpp>

#include <imgui.h>

#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "player/inspector/context.hpp"

// The parts of the inspector. Each draws at ImGui's cursor.
namespace belay::detail::inspector {

/// A line in which to type what a list should hold.
void draw_search(ImGuiTextFilter& filter);

/// Pause, step and scrub.
class TimeBar {
 public:
  void draw(Context& context);
  static void step(Context& context, Tick ticks);

 private:
  /// Where the slider was put, while the replay is still running up to it.
  std::optional<Tick> goal_;
};

/// Spaces and their entities.
class EntityTree {
 public:
  void draw(Context& context, float height);

 private:
  /// A space, if it has no entity.
  struct Row {
    Entity entity;
    std::size_t depth = 0;
    bool has_children = false;
    std::string space{};
  };

  void list_space(World& world, const std::string& space);
  void draw_row(Context& context, const Row& row);

  ImGuiTextFilter search_;
  std::set<Entity> closed_;
  std::set<std::string> closed_spaces_;
  std::vector<Row> rows_;
};

/// A number in a component.
struct FieldPath {
  Entity entity;
  std::string component;
  std::vector<Value> keys;
  bool operator==(const FieldPath&) const = default;
};

/// One field over the last ticks.
class Plot {
 public:
  /// Shows the field, or hides it if it is shown.
  void toggle(const FieldPath& field);
  void draw(Context& context);

 private:
  double sample(const World& world) const;
  void gather(Context& context);

  std::optional<FieldPath> field_;
  std::map<Tick, double> samples_;  // NaN where there was no such number
  std::uint64_t revision_ = 0;
};

/// The components of the selection.
void draw_selection(Context& context, Plot& plot);

/// The values of the state that the checksum covers, or those that changed since another tick.
class StateList {
 public:
  void draw_state(Context& context);
  void draw_changes(Context& context);

 private:
  void draw_rows();

  ImGuiTextFilter search_;
  std::vector<StateValue> rows_;
  std::optional<std::tuple<Tick, Tick, std::uint64_t>> listed_;  // from, to and revision
  double listed_at_ = 0;
  std::optional<Tick> since_;
};

void draw_assets(Context& context);
void draw_waits(Context& context);

/// Where time and memory go.
class Costs {
 public:
  explicit Costs(World& world) : world_(world) {}
  Costs(const Costs&) = delete;
  Costs& operator=(const Costs&) = delete;
  ~Costs() { stop(); }

  void draw(Context& context);
  /// Measuring slows the world down, so it goes on only while it is shown.
  void stop();

 private:
  void add(std::string_view work, double seconds);
  void refresh(Context& context);

  World& world_;
  std::optional<Subscription> subscription_;
  std::map<std::string, double, std::less<>> sums_;  // seconds since the last refresh
  std::map<std::string, double> per_tick_;
  int ticks_ = 0;
  Tick last_tick_ = -1;
  double refreshed_at_ = 0;
  Snapshot snapshot_;
  double snapshot_seconds_ = 0;
};

}  // namespace belay::detail::inspector
