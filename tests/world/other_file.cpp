#include <belay/world.hpp>

namespace belay::test {
namespace {
struct Private {
  char letter = 'a';
};
}  // namespace

void add_private_component(World& world, Entity entity) {
  world.describe<Private>("OtherPrivate");
  world.add(entity, Private{});
}

}  // namespace belay::test
