// Each macro turns on one mistake that the compiler must refuse. See CMakeLists.txt.
#include <belay/world.hpp>

struct Holder {
  belay::EntityId id;
  belay::Entity entity;
  std::vector<std::optional<belay::Ref<int>>> refs;
};

void use(belay::World& world) {
  world.describe<Holder>("Holder").field("id", &Holder::id);
#ifdef ENTITY_FIELD
  world.describe<Holder>("Holder").field("entity", &Holder::entity);
#endif
#ifdef REF_FIELD
  world.describe<Holder>("Holder").field("refs", &Holder::refs);
#endif
#ifdef MUTABLE_SYSTEM
  world.system("count", [count = 0](belay::World&, double) mutable { ++count; });
#endif
#ifdef MOVE_ONLY_COMPONENT
  world.spawn(std::make_unique<int>());
#endif
}
