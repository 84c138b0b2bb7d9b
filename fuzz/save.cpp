// The save reader. A refused file must leave the world as it was, and one that loads must save and load again.
#include <belay/game.hpp>
#include <belay/save.hpp>

#include "stored_game.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  belay::World& world = belay::fuzz::stored_game().world();
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::uint64_t before = world.checksum();
  try {
    belay::list_save(text);
  } catch (const belay::Error&) {  // NOLINT(bugprone-empty-catch): any other exception is a finding
  }
  try {
    belay::load(world, text);
  } catch (const belay::Error&) {
    if (world.checksum() != before) std::abort();
    return 0;
  }
  belay::load(world, belay::save(world));
  world.step(1);
  return 0;
}
