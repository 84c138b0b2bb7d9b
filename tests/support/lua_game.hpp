#pragma once

#include <belay/game.hpp>
#include <belay/sync_test.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace belay::test {

/// A game whose files are in memory and may be edited, and whose output is kept.
class LuaGame {
 public:
  using Contents = std::map<std::string, std::string>;

  /// Describe and bind, then call start() or scripts().load().
  explicit LuaGame(Contents contents, ScriptOptions options = {}, std::uint64_t seed = 0) : files(std::move(contents)) {
    options.files = {[this] { return Files::memory(files).list(); },
                     [this](const std::string& name) { return files.at(name); }};
    options.on_print = [this](std::string_view line) { output.append(line) += '\n'; };
    options.on_error = [this](const ScriptError& error) { errors.append(error.what()) += '\n'; };
    game_.emplace(GameOptions{std::move(options), seed});
  }
  explicit LuaGame(const std::string& main, ScriptOptions options = {}, std::uint64_t seed = 0)
      : LuaGame(Contents{{"main.lua", main}}, std::move(options), seed) {}

  Game& game() { return *game_; }
  World& world() { return game_->world(); }
  Scripts& scripts() { return game_->scripts(); }

  LuaGame& start() {
    scripts().load();
    scripts().start();
    return *this;
  }
  /// Runs ticks with bots.
  LuaGame& run(int ticks) {
    for (int i = 0; i < ticks; ++i) {
      set_inputs(world(), inputs());
      world().step(game_->dt());
    }
    return *this;
  }
  /// As run(), with a rollback on every tick.
  LuaGame& check(int ticks, int depth = 3) {
    SyncTest test(world(), {game_->dt(), depth});
    for (int i = 0; i < ticks; ++i) test.advance(inputs());
    return *this;
  }

  Contents files;
  std::string output;
  std::string errors;

 private:
  std::vector<Input> inputs() {
    return {game_->bot_input(world().tick() + 1, 0), game_->bot_input(world().tick() + 1, 1)};
  }

  std::optional<Game> game_;
};

/// The text of a file of the project.
inline std::string project_file(const std::string& name) { return Files::folder(BELAY_SOURCE_DIR).read(name); }

}  // namespace belay::test
