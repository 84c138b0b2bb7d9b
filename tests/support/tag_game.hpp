#pragma once

#include <belay/belay.hpp>

#include <string>
#include <vector>

// A small game in which every input, and the tick of every arrival and departure, leaves a lasting mark.
// Stored replays depend on its rules.
namespace belay::test {

struct Runner {
  int seat = 0;
  std::int64_t position = 0;
  std::uint32_t trail = 0;
};

struct Spark {
  int life = 0;
};

inline void move_runners(World& world, double) {
  const std::vector<Input>& inputs = world.singleton<Inputs>().now;
  world.each<Runner>([&](Runner& runner) {
    const Input& input = inputs.at(runner.seat);
    runner.trail = runner.trail * 31 + (input.connected ? 1 : 2);
    for (const char byte : input.bytes) runner.trail = runner.trail * 31 + static_cast<unsigned char>(byte);
    if (input.bytes.empty()) return;
    runner.position += world.random().integer(1, 6);
    if (runner.trail % 8 != 0) return;
    world.spawn(Spark{5});
    world.effect("spark", runner.position);
  });
  world.each<Spark>([&](Entity spark, Spark& state) {
    if (--state.life == 0) world.destroy(spark);
  });
}

inline void describe_tag(World& world) {
  world.describe<Runner>("Runner")
      .field("seat", &Runner::seat)
      .field("position", &Runner::position)
      .field("trail", &Runner::trail);
  world.describe<Spark>("Spark").field("life", &Spark::life);
}

inline Setup tag_setup(std::uint64_t seed, std::size_t players) {
  World world;
  describe_tag(world);
  return {.seed = seed, .players = players, .content = Content::of(world, {{"rules.txt", "run\n"}}, "1")};
}

/// Held for a few ticks, as a person's inputs are.
inline Input tag_input(std::uint64_t seed, std::size_t seat, Tick tick) {
  Random random(seed * 1'000'003 + seat * 10'007 + static_cast<std::uint64_t>(tick) / (3 + seat % 3) * 101);
  const auto byte = static_cast<char>(random.bits());
  return {std::string(random.integer(0, 2), byte)};
}

inline std::vector<Input> tag_inputs(const Setup& setup, Tick tick) {
  std::vector<Input> inputs(setup.players);
  for (std::size_t seat = 0; seat < inputs.size(); ++seat) inputs[seat] = tag_input(setup.seed, seat, tick);
  return inputs;
}

struct TagGame {
  explicit TagGame(const Setup& setup) : world(setup.seed), seed(setup.seed) {
    describe_tag(world);
    world.system("move", move_runners);
    for (std::size_t seat = 0; seat < setup.players; ++seat) world.spawn(Runner{static_cast<int>(seat)});
    world.on_effect([this](const Effect& effect) {
      if (effect.status == Effect::Status::play) played.push_back(effect.tick);
      if (effect.status == Effect::Status::cancel) ++cancelled;
      if (effect.status == Effect::Status::confirm) confirmed.emplace_back(effect.tick, effect.payload.as_integer());
    });
  }

  void step(std::span<const Input> inputs) {
    set_inputs(world, inputs);
    world.step(1.0 / 60);
  }

  Input input(Tick tick, std::size_t seat) const { return script ? script(tick, seat) : tag_input(seed, seat, tick); }

  World world;
  std::uint64_t seed;
  /// In place of tag_input.
  std::function<Input(Tick, std::size_t)> script;
  std::size_t cancelled = 0;
  std::vector<Tick> played;
  std::vector<std::pair<Tick, std::int64_t>> confirmed;
};

}  // namespace belay::test
