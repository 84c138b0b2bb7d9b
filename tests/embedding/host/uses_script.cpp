#include <belay/scripts.hpp>

int main() {
  belay::World world;
  const char* source = "belay.on('tick', function() print('script', twice(belay.tick())) end)";
  belay::Scripts scripts(world, {.files = belay::Files::memory({{"main.lua", source}})});
  scripts.bind("twice", [](int number) { return 2 * number; });
  scripts.load();
  scripts.start();
  world.step(1.0 / 60);
}
