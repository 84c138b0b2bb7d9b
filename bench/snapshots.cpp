// Snapshots, restores and checksums of C++ worlds, and their memory.
#include <malloc.h>

#include <cstring>

#include "bodies.hpp"

namespace belay::bench {
namespace {

template <int N>
struct Extra {
  float x = 0, y = 0;
};

struct Inventory {
  std::string owner;
  std::vector<int> items;
};

// An archive for EnTT that keeps its memory from one use to the next.
class Archive {
 public:
  auto writer() {
    used_ = inventories_used_ = 0;
    return [this]<class T>(const T& value) {
      if constexpr (std::is_same_v<T, Inventory>) {
        if (inventories_used_ == inventories_.size()) inventories_.emplace_back();
        inventories_[inventories_used_++] = value;
      } else {
        if (used_ + sizeof value > bytes_.size()) bytes_.resize(bytes_.size() * 2 + 64);
        std::memcpy(&bytes_[std::exchange(used_, used_ + sizeof value)], &value, sizeof value);
      }
    };
  }
  auto reader() const {
    return [at = bytes_.data(), inventory = inventories_.begin()]<class T>(T& value) mutable {
      if constexpr (std::is_same_v<T, Inventory>) {
        value = *inventory++;
      } else {
        std::memcpy(&value, std::exchange(at, at + sizeof value), sizeof value);
      }
    };
  }

 private:
  std::vector<char> bytes_;
  std::vector<Inventory> inventories_;
  std::size_t used_ = 0;
  std::size_t inventories_used_ = 0;
};

// EnTT's snapshot and loader for the three components, and `extras` storages of one more type.
template <class More = Extra<0>>
struct TheirSnapshot {
  entt::id_type extras = 0;
  Archive archive{};

  template <class Pass, class Stream>
  void each_storage(Pass pass, Stream stream) {
    pass.template get<entt::entity>(stream).template get<Position>(stream);
    pass.template get<Speed>(stream).template get<Health>(stream);
    for (entt::id_type id = 0; id < extras; ++id) pass.template get<More>(stream, id);
  }
  void take(const entt::registry& registry) { each_storage(entt::snapshot(registry), archive.writer()); }
  void restore(entt::registry& registry) {
    for (const auto& [id, storage] : registry.storage()) storage.clear();
    registry.storage<entt::entity>().clear();
    each_storage(entt::snapshot_loader(registry), archive.reader());
  }
};

struct OurSnapshot {
  Snapshot snapshot;
  void take(const World& world) { world.snapshot(snapshot); }
  void restore(World& world) const { world.restore(snapshot); }
};

// Belay skips the parts of its entity table that have not changed, 64 slots at a time. So before each restore, an
// entity is destroyed at each stride: now and then as in a game, or in every part.
constexpr std::size_t some_changes = 1000;
constexpr std::size_t changes_everywhere = 64;

template <class Container>
void destroy_some(Bodies<Container>& bodies, std::size_t stride) {
  for (std::size_t i = 0; i < bodies.all.size(); i += stride) bodies.in.destroy(bodies.all[i]);
}

// A rollback: it restores one snapshot, and then overwrites another, which holds the discarded future.
template <class Container, class Copy>
Side round_trip(const char* name, Bodies<Container>& bodies, const Copy& copy, std::size_t stride, Target target = {}) {
  const auto past = std::make_shared<Copy>(copy);
  const auto future = std::make_shared<Copy>(copy);
  past->take(bodies.in);
  const auto run = [=, &bodies] {
    past->restore(bodies.in);
    future->take(bodies.in);
  };
  const auto prepare = [=, &bodies] {
    destroy_some(bodies, stride);
    future->take(bodies.in);
  };
  return {name, run, bodies.sum(), target, prepare};
}

// The same for a buffer, which starts with the positions.
Side memcpy_round_trip(std::size_t count, std::size_t bytes, Target target) {
  const auto buffers = std::make_shared<std::array<std::vector<Position>, 3>>();
  buffers->fill(std::vector<Position>(bytes / sizeof(Position)));
  for (std::size_t i = 0; i < count; ++i) buffers->back()[i] = position_of(i);
  const auto copy = [buffers](std::size_t to, std::size_t from) {
    std::memcpy((*buffers)[to].data(), (*buffers)[from].data(), buffers->front().size() * sizeof(Position));
  };
  const auto run = [=] {
    copy(0, 2);
    copy(1, 0);
  };
  return {"memcpy of the same bytes", run, [=] { return sum_positions(buffers->front()); }, target,
          [=] { copy(1, 0); }};
}

void round_trip_rows(Scale scale) {
  OurBodies ours(scale.count);
  TheirBodies theirs(scale.count);
  const std::size_t bytes = scale.count * (sizeof(Position) + sizeof(Speed) + sizeof(Health)) +
                            scale.count / some_changes * changes_everywhere * sizeof(detail::Slot);
  compare(scale.name("snapshot + restore, 3 components"), scale.count,
          round_trip("Belay", ours, OurSnapshot(), some_changes),
          {round_trip("EnTT's snapshot and loader", theirs, TheirSnapshot(), some_changes, scale(faster(20))),
           memcpy_round_trip(scale.count, bytes, scale(within(1.5)))});
}

void worst_round_trip_rows() {
  OurBodies ours(target_count);
  TheirBodies theirs(target_count);
  OurSnapshot whole;
  whole.take(ours.in);
  compare("snapshot + restore, all of the entity table changed", target_count,
          round_trip("Belay", ours, OurSnapshot(), changes_everywhere),
          {round_trip("EnTT's snapshot and loader", theirs, TheirSnapshot(), changes_everywhere),
           memcpy_round_trip(target_count, whole.snapshot.size(), within(1.5))});
}

template <class Container, class Copy>
Side restoring(const char* name, Bodies<Container>& bodies, Copy& copy, std::function<double()> sum,
               Target target = {}) {
  copy.take(bodies.in);
  return {name, [&] { copy.restore(bodies.in); }, std::move(sum), target, [&] { destroy_some(bodies, some_changes); }};
}

// Every entity has the three components, and each of 61 more types is on a random 1% of them.
template <int... N>
void many_types_rows(Scale scale, std::integer_sequence<int, N...> /*types*/) {
  OurBodies ours(scale.count);
  TheirBodies theirs(scale.count);
  Random random;
  const auto scatter = [&]<int I>(Extra<I> value) {
    for (std::size_t i = 0; i < scale.count; ++i) {
      if (random.bits() % 100 != 0) continue;
      ours.in.add(ours.all[i], value);
      theirs.in.storage<Extra<0>>(I).emplace(theirs.all[i], value.x, value.y);
    }
  };
  (scatter(Extra<N>{N, 0}), ...);
  const auto our_sum = [&] {
    double sum = sum_positions(ours.in);
    for (const Entity entity : ours.all)
      sum += (double{ours.in.inspect<Extra<N>>(entity).value_or(Extra<N>()).x} + ...);
    return sum;
  };
  const auto their_sum = [&] {
    double sum = sum_positions(theirs.in);
    for (const entt::id_type id : {N...}) {
      for (const Extra<0>& value : theirs.in.storage<Extra<0>>(id)) sum += value.x;
    }
    return sum;
  };
  OurSnapshot our_copy;
  TheirSnapshot their_copy{sizeof...(N)};
  compare(scale.name("restore, 64 types, 61 of them rare"), scale.count, restoring("Belay", ours, our_copy, our_sum),
          {restoring("EnTT's loader", theirs, their_copy, their_sum, scale(faster(8)))});
}

void inventory_rows() {
  OurBodies ours(target_count);
  TheirBodies theirs(target_count);
  for (std::size_t i = 0; i < target_count; ++i) {
    const Inventory inventory{"a name too long to be held inline", std::vector<int>(8, 1)};
    ours.in.add(ours.all[i], inventory);
    theirs.in.storage<Inventory>(0).emplace(theirs.all[i], inventory);
  }
  Side our_side = round_trip("Belay", ours, OurSnapshot(), some_changes);
  Side their_side = round_trip("EnTT's snapshot and loader", theirs, TheirSnapshot<Inventory>{1}, some_changes);
  our_side.result = [&] {
    std::size_t sum = 0;
    ours.in.each<Inventory>([&](const Inventory& held) { sum += held.owner.size() + held.items.size(); });
    return static_cast<double>(sum);
  };
  their_side.result = [&] {
    std::size_t sum = 0;
    for (const Inventory& held : theirs.in.storage<Inventory>(0)) sum += held.owner.size() + held.items.size();
    return static_cast<double>(sum);
  };
  compare("snapshot + restore, with a string and a vector each", target_count, our_side, {their_side});
}

void once_large_rows() {
  constexpr std::size_t count = 1'000;
  OurBodies shrunk(1'000'000);
  OurBodies small(count);
  for (; shrunk.all.size() > count; shrunk.all.pop_back()) shrunk.in.destroy(shrunk.all.back());
  compare("snapshot + restore of 1000 entities that were 1000000", count,
          round_trip("Belay", shrunk, OurSnapshot(), some_changes),
          {round_trip("a world that never grew", small, OurSnapshot(), some_changes)});
}

template <class Container>
double bytes_per_entity() {
  const auto held = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  const double before = held();
  Container container;
  for (std::size_t i = 0; i < target_count; ++i) add_body(container, i);
  return (held() - before) / target_count;
}

void size_rows() {
  report("memory, with 20 bytes of components", bytes_per_entity<World>(), "bytes an entity");
  report("the same in EnTT", bytes_per_entity<entt::registry>(), "bytes an entity");
  OurBodies ours(target_count);
  OurSnapshot copy;
  copy.take(ours.in);
  report("snapshot, with 20 bytes of components", static_cast<double>(copy.snapshot.size()) / target_count,
         "bytes an entity");

  ours.in.describe<Position>("Position").field("x", &Position::x).field("y", &Position::y);
  ours.in.describe<Speed>("Speed").field("x", &Speed::x).field("y", &Speed::y);
  ours.in.describe<Health>("Health").field("points", &Health::points);
  std::vector<double> times(51);
  for (double& time : times) {
    const double start = cpu_seconds();
    keep(ours.in.checksum());
    time = cpu_seconds() - start;
  }
  report("checksum, 5 fields", quantile(times, 0.5) / target_count * 1e9, "ns an entity");
}

constexpr auto rare_types = std::make_integer_sequence<int, 61>();

const Group snapshots("snapshot", [] {
  round_trip_rows({target_count});
  worst_round_trip_rows();
  many_types_rows({target_count}, rare_types);
  inventory_rows();
});
const Group sizes("size", size_rows);
const Group growth("growth", [] {
  for (const std::size_t count : other_counts) round_trip_rows({count});
  for (const std::size_t count : other_counts) many_types_rows({count}, rare_types);
  once_large_rows();
});

}  // namespace
}  // namespace belay::bench
