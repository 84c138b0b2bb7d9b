#pragma once

#include <belay/files.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace belay {

/// Something that a player can hold down.
struct Action {
  std::string name;
  /// For each local seat, the names of its keys.
  std::vector<std::vector<std::string>> keys{};
  /// The names of gamepad buttons.
  std::vector<std::string> buttons{};
};

/// What game.json says.
struct Settings {
  std::string title = "Belay";
  int width = 800;
  int height = 600;
  int tick_rate = 60;
  std::size_t players = 2;
  /// Action i is bit i of Controls::held. The order does not depend on that of the file.
  std::vector<Action> actions;

  /// The defaults, changed by game.json if there is one. Throws Error, naming the place and the cause.
  static Settings read(const Files& files);
};

}  // namespace belay
