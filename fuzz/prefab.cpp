// The prefab reader. A refused spawn must change nothing.
#include <belay/prefab.hpp>

#include "stored_game.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  belay::Game& game = belay::fuzz::stored_game();
  belay::World& world = game.world();
  static belay::Snapshot start;
  start.empty() ? world.snapshot(start) : world.restore(start);
  static const std::uint64_t before = world.checksum();
  static const std::string base = game.files().read("base.prefab.json");
  const std::string text(reinterpret_cast<const char*>(data), size);
  belay::Entity root;
  try {
    const belay::Prefabs prefabs(belay::Files::memory({{"base.prefab.json", base}, {"new.prefab.json", text}}));
    root = prefabs.spawn(world, "new");
    if (!root) return 0;
    for (const char* name : {"base", "new"}) prefabs.recreate(world, root, name);
    belay::save_prefab(world, root);
  } catch (const belay::Error&) {
    if (!root && world.checksum() != before) std::abort();
  }
  return 0;
}
