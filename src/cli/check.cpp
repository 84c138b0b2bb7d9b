// belay check
#include <belay/sync_test.hpp>

#include "cli/commands.hpp"
#include "cli/headless.hpp"

namespace belay::cli {

int check(const Options& options) {
  constexpr Tick default_ticks = 600;
  Headless run(options);
  Game& game = run.game();
  const auto wrong_input = [&](Tick tick, std::size_t seat) { return game.bot_input(tick * 7 + 1000, seat + 1); };
  SyncTest test(game.world(), {game.dt(), options.depth, wrong_input});
  run.run("checking", options.ticks.value_or(default_ticks), [&](std::span<const Input> inputs) {
    test.advance(inputs);
    return true;
  });
  return run.finish();
}

}  // namespace belay::cli
