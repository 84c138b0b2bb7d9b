#include <belay/game.hpp>
#include <belay/save.hpp>

#include <malloc.h>

#include <nlohmann/json.hpp>

#include "bench.hpp"

namespace belay::bench {
namespace {

constexpr const char* program = R"(
  belay.component("Mob", { hp = 10, speed = 1.5, target = false })
  belay.on("start", function()
    local last = false
    for i = 1, count() do
      last = belay.spawn({
        Transform = { x = math.random() * 800, y = math.random() * 600 },
        Velocity = { x = math.random(), y = math.random() },
        Mob = { name = "mob " .. i, bag = { i, "rope" }, target = last },
      })
    end
  end))";

std::size_t allocated() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

const Group saves("saves", [] {
  for (const std::size_t count : {10'000, 100'000}) {
    Game game({.scripts = {.files = Files::memory({{"main.lua", program}}), .timeout = 0}});
    game.scripts().bind("count", [count] { return count; });
    game.scripts().load();
    game.scripts().start();
    World& world = game.world();
    const std::string text = save(world);
    nlohmann::json tree = nlohmann::json::parse(text);
    std::string written;
    std::string dumped;
    const auto entities_in = [](const std::string& file) {
      return static_cast<double>(nlohmann::json::parse(file)["entities"].size());
    };
    const std::string size = std::to_string(count);

    compare("saving " + size + " entities", count,
            {"Belay", [&] { written = save(world); }, [&] { return entities_in(written); }},
            {{"nlohmann_json's dump", [&] { dumped = tree.dump(); }, [&] { return entities_in(dumped); }, within(3)}});
    compare("loading " + size + " entities", count,
            {"Belay", [&] { load(world, text); }, [&] { return static_cast<double>(world.size()); }},
            {{"nlohmann_json's parse", [&] { tree = nlohmann::json::parse(text); },
              [&] { return static_cast<double>(tree["entities"].size()); }, within(3)}});

    // "loaded" runs while the parsed file and the backup are both held.
    const std::size_t before = allocated();
    std::size_t during = 0;
    world.on("loaded", [&](World&, const Event&) { during = allocated(); });
    load(world, text);
    report("memory to load " + size + " entities", static_cast<double>(during - before) / static_cast<double>(count),
           "bytes each");
  }
});

}  // namespace
}  // namespace belay::bench
