#pragma once

#include <belay/inspector.hpp>

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

// The inspector is a client of the public API, and includes nothing else of Belay's.
namespace belay::detail::inspector {

/// What the panels share.
struct Context {
  World& world;
  InspectorOptions options;
  Entity selection{};
  std::uint64_t selected_number = 0;
  bool reveal_selection = false;
  bool paused = false;
  /// Why the user's last action failed.
  std::string failure{};

  void select(Entity entity);
  void set_paused(bool pause) { paused = pause && options.timeline != nullptr; }
  /// Changes when ticks that the panels have seen are replaced.
  std::uint64_t revision() const { return options.timeline != nullptr ? options.timeline->revision() : 0; }

  template <class F>
  void attempt(F action) {
    try {
      action();
    } catch (const std::exception& error) {
      failure = error.what();
    }
  }

  /// Runs `look`, which may seek, and comes back to the present tick.
  template <class F>
  void look_around(F look) {
    const Tick present = world.tick();
    attempt(look);
    attempt([&] { options.timeline->seek(present); });
  }

  /// Draws a handle: a link that selects its entity, or the word that it is dead.
  void link(EntityId id);
};

// These show text as it is, where ImGui's own functions would read `%` and `##` in it.
void text(std::string_view words);
void dim_text(std::string_view words);
void wrapped_text(std::string_view words);
void warning_text(std::string_view words);

inline bool is_number(const Value& value) {
  return value.kind() == Value::Kind::integer || value.kind() == Value::Kind::number;
}

/// Such as "#17 Ship Transform", with at most `most` components.
std::string entity_label(const World& world, Entity entity, std::size_t most = 20);
std::string bytes_text(std::size_t bytes);

}  // namespace belay::detail::inspector
