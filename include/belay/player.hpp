#pragma once

#include <belay/components.hpp>
#include <belay/input.hpp>
#include <belay/inspector.hpp>
#include <belay/settings.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace belay {

struct PlayerOptions {
  /// Draws into memory, for capture(), with no window, sound or devices.
  bool headless = false;
  /// Hears once of each missing file or device. By default, warnings go to standard error.
  std::function<void(std::string_view warning)> on_warning{};
};

/// A window that draws a world's standard components, plays its "sound" effects and reads keys and gamepads.
/// It changes no state, and the host keeps the loop. Use it on the main thread; the world must outlive it.
class Player {
 public:
  /// Why no window can open, or nothing if one can.
  static std::optional<std::string> obstacle();

  /// Sets the world's loader for Image. Throws Error if no window can open, or for an unknown key or button.
  Player(World& world, const Settings& settings, PlayerOptions options = {});
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player();

  /// Handles events. False once the user has closed the window.
  bool poll();
  /// The Controls that a local seat holds, or has tapped since the last ticked(). Seats count from 0.
  Input input(std::size_t seat) const;
  /// Those of all seats together, for a game with one local player.
  Input input() const;
  /// Call this after each tick.
  void ticked();

  /// Draws the world `fraction` of the way from the tick before to the present one, with `status` in a corner and
  /// `notice` in the middle. It may wait for the display's refresh.
  void draw(double fraction = 1, std::string_view status = {}, std::string_view notice = {});
  /// The window's pixels at the present tick, with the last status and notice.
  Image capture();
  /// Writes capture() as a PNG file. Throws Error.
  void screenshot(const std::string& path);

  /// F1 then shows and hides it. It must live until it is replaced, by null if need be, or the player ends.
  void set_inspector(Inspector* inspector);
  void show_inspector(bool shown);
  bool inspector_shown() const;
  std::size_t sounds_playing() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace belay
