#pragma once

#include <belay/game.hpp>

#include <cstdlib>

namespace belay::fuzz {

/// A game that declares the types of the stored test files, and runs no code of its own.
inline Game& stored_game() {
  static Game game(
      {.scripts = {.files = Files::memory(
                       {{"main.lua", R"(belay.register("Vec", {}) belay.version(2)
                      belay.component("Keeper", { count = 0, _cache = {} }, { version = 3, renamed_from = "Holder" }))"},
                        {"base.prefab.json",
                         Files::folder(BELAY_SOURCE_DIR "/tests/compatibility/game").read("base.prefab.json")}}),
                   .timeout = 0}});
  [[maybe_unused]] static const bool loaded = (game.scripts().load(), true);
  return game;
}

}  // namespace belay::fuzz
