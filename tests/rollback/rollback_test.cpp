#include <belay/sync_test.hpp>

#include <map>
#include <set>

#include "support/expect.hpp"

namespace belay::test {
namespace {

using Log = std::vector<std::string>;
using Seats = std::array<Input, 2>;

struct Shot {
  std::int64_t range = 0;
};
struct Trail {
  std::uint64_t hash = 0;
};

// A seat that holds "f" fires a shot with a sound, "x" makes the step throw, and every input leaves a trace.
struct Gallery {
  Gallery() {
    world.describe<Shot>("Shot").field("range", &Shot::range);
    world.describe<Trail>("Trail").field("hash", &Trail::hash);
    world.system("play", [](World& w, double) {
      w.each<Shot>([&](Entity entity, Shot& shot) {
        if (--shot.range > 0) return;
        w.effect("sound", "hit");
        w.destroy(entity);
      });
      for (const Input& input : w.singleton<Inputs>().now) {
        w.singleton<Trail>().hash = w.singleton<Trail>().hash * 31 + input.bytes.size();
        if (input.bytes == "x") throw std::runtime_error("jammed");
        if (input.bytes != "f") continue;
        w.spawn(Shot{w.random().integer(20, 25)});
        w.effect("sound", "fire");
      }
    });
    world.on_effect([this](const Effect& effect) {
      constexpr std::array statuses{"play ", "confirm ", "cancel "};
      log.push_back(statuses.at(static_cast<std::size_t>(effect.status)) + effect.payload.as_string() + " " +
                    std::to_string(effect.tick) + "." + std::to_string(effect.ordinal));
    });
  }

  void step(const Seats& inputs) {
    set_inputs(world, inputs);
    world.step(1.0 / 60);
  }
  Log heard() { return std::exchange(log, {}); }

  World world;
  Log log;
};

const Seats idle;
const Seats fire{Input{"f"}, Input{}};

Seats random_inputs(Random& random) {
  const auto draw = [&] { return Input{random.integer(0, 2) == 0 ? "f" : ""}; };
  return {draw(), draw()};
}

TEST(Inputs, KeepTheTickBeforeAndRefuseTooMuch) {
  World world;
  set_inputs(world, fire);
  set_inputs(world, std::vector<Input>(3));
  const Inputs& inputs = world.singleton<Inputs>();
  EXPECT_EQ(inputs.before, (std::vector<Input>{{"f"}, {}, {}}));
  EXPECT_THROW(set_inputs(world, std::vector<Input>(9)), std::invalid_argument);
  EXPECT_THROW(set_inputs(world, std::vector<Input>{{std::string(65, 'x')}}), std::invalid_argument);
  EXPECT_EQ(inputs.now.size(), 3U);
  set_inputs(world, inputs.before);
  EXPECT_EQ(inputs.now, (std::vector<Input>{{"f"}, {}, {}}));
  EXPECT_EQ(inputs.before, std::vector<Input>(3));
}

TEST(Controls, SurviveTheirEncoding) {
  EXPECT_EQ(Controls().to_input().bytes, "");
  EXPECT_EQ(Controls{5}.to_input().bytes, "\5");
  const Controls all{0x80402010, -127, 127};
  EXPECT_EQ(all.to_input().bytes, "\x10\x81\x7f\x20\x40\x80");
  EXPECT_EQ(Controls::from_input(all.to_input()), all);
}

TEST(History, LateInputsEndInTheStateAndEffectsOfAPlainRun) {
  Random random(1);
  Gallery plain;
  Gallery guessing;
  std::vector<Seats> truth(1);
  std::map<Tick, std::uint64_t> expected;
  std::map<Tick, std::uint64_t> confirmed;
  History history(guessing.world, {.checksum_every = 5, .on_confirm = [&](const ConfirmedTick& done) {
                                     EXPECT_TRUE(std::ranges::equal(done.inputs, truth[done.tick]));
                                     if (done.checksum) confirmed[done.tick] = *done.checksum;
                                   }});
  Tick known = 0;
  for (Tick tick = 1; tick <= 500; ++tick) {
    plain.step(truth.emplace_back(random_inputs(random)));
    if (tick % 5 == 0) expected[tick] = plain.world.checksum();
    history.advance(Seats{truth[tick][0], random_inputs(random)[1]});
    for (const Tick upto = tick == 500 ? tick : tick - random.integer(0, 7); known < upto;) {
      ++known;
      history.correct(known, 1, truth[known][1]);
    }
    if (tick % 4 == 0) history.confirm(known);
  }
  EXPECT_EQ(confirmed, expected);

  // No sound is doubled or lost: each is played once, and then either confirmed or cancelled.
  std::set<std::string> playing;
  Log final_effects;
  int cancelled = 0;
  for (const std::string& line : guessing.log) {
    const std::string effect = line.substr(line.find(' '));
    ASSERT_TRUE(line.starts_with("play") ? playing.insert(effect).second : playing.erase(effect) == 1) << line;
    if (line.starts_with("confirm")) final_effects.push_back(line);
    if (line.starts_with("cancel")) ++cancelled;
  }
  std::erase_if(plain.log, [](const std::string& line) { return line.starts_with("play"); });
  EXPECT_EQ(final_effects, plain.log);
  EXPECT_TRUE(playing.empty());
  EXPECT_GT(cancelled, 50);
}

TEST(History, PlaysOnlyWhatAResimulationAdds) {
  Gallery game;
  History history(game.world);
  for (const Seats& inputs : {fire, fire, idle}) history.advance(inputs);
  EXPECT_EQ(game.heard(), (Log{"play fire 1.0", "play fire 2.0"}));
  EXPECT_FALSE(history.correct(1, 0, {"f"}));
  EXPECT_EQ(history.resimulate(), 0);
  EXPECT_TRUE(history.correct(1, 1, {"f"}));
  EXPECT_TRUE(history.correct(2, 0, {}));
  EXPECT_EQ(history.resimulate(), 3);
  EXPECT_EQ(game.heard(), (Log{"play fire 1.1", "cancel fire 2.0"}));
  history.confirm(3);
  EXPECT_EQ(game.heard(), (Log{"confirm fire 1.0", "confirm fire 1.1"}));
}

TEST(History, IsBounded) {
  Gallery game;
  History history(game.world, {.depth = 2});
  for (const Seats& inputs : {fire, idle, idle}) history.advance(inputs);
  EXPECT_EQ(history.confirmed(), 1);
  EXPECT_EQ(game.heard(), (Log{"play fire 1.0", "confirm fire 1.0"}));
  EXPECT_THROW(history.correct(1, 0, {}), std::out_of_range);
  EXPECT_THROW(history.correct(4, 0, {}), std::out_of_range);
  EXPECT_THROW(history.correct(2, 2, {}), std::out_of_range);
  EXPECT_THROW(history.confirm(4), std::out_of_range);
  EXPECT_THROW(history.rewind(0), std::out_of_range);
  EXPECT_THROW(History(game.world, {.depth = -1}), std::invalid_argument);
  EXPECT_THROW(History(game.world, {.dt = 0}), std::invalid_argument);
}

TEST(History, OfNoDepthConfirmsAtOnceAndCatchingUpPlaysNothing) {
  Gallery game;
  History history(game.world, {.depth = 0});
  history.advance(fire);
  history.set_catching_up(true);
  history.advance(fire);
  EXPECT_EQ(game.heard(), (Log{"play fire 1.0", "confirm fire 1.0", "confirm fire 2.0"}));
}

TEST(History, RewindsAndCancelsWhatFollowed) {
  Gallery game;
  History history(game.world);
  history.advance(fire);
  const std::uint64_t after_first = game.world.checksum();
  history.advance(fire);
  history.advance(idle);
  game.heard();
  history.rewind(1);
  EXPECT_EQ(game.world.checksum(), after_first);
  history.advance(fire);
  EXPECT_EQ(game.heard(), (Log{"cancel fire 2.0", "play fire 2.0"}));
}

TEST(History, ACorrectionMendsAMispredictedFailure) {
  Gallery game;
  History history(game.world);
  history.advance(idle);
  EXPECT_EQ(thrown([&] { history.advance(Seats{Input{"f"}, Input{"x"}}); }), "jammed");
  EXPECT_THROW(history.advance(idle), WorldFailed);
  history.correct(2, 1, {});
  history.advance(idle);
  history.confirm(3);
  EXPECT_EQ(game.heard(), (Log{"play fire 2.0", "confirm fire 2.0"}));
}

TEST(History, NoticesAWorldThatMovedWithoutIt) {
  Gallery game;
  History history(game.world);
  history.advance(fire);
  game.step(idle);
  EXPECT_TRUE(contains(thrown<std::logic_error>([&] { history.advance(idle); }), "call reset()"));
  history.reset();
  history.advance(idle);
  EXPECT_EQ(history.tick(), 3);
  EXPECT_EQ(game.heard(), (Log{"play fire 1.0", "confirm fire 1.0"}));
}

// The message of the first desync in 60 ticks.
std::string first_desync(Gallery& game, SyncTestOptions options = {}) {
  SyncTest test(game.world, std::move(options));
  return thrown<Desync>([&] {
    for (int tick = 1; tick <= 60; ++tick) test.advance(idle);
  });
}

TEST(SyncTest, GivesTheStateAndEffectsOfAPlainRun) {
  for (const int depth : {1, 8, 100}) {
    Random random(2);
    Gallery plain;
    Gallery tested;
    SyncTest test(tested.world, {.depth = depth, .wrong_input = [](Tick tick, std::size_t) {
                                   return Input{tick % 9 == 0 ? "x" : "f"};
                                 }});
    for (int tick = 1; tick <= 40; ++tick) {
      const Seats inputs = random_inputs(random);
      plain.step(inputs);
      test.advance(inputs);
      ASSERT_EQ(tested.world.checksum(), plain.world.checksum());
    }
    EXPECT_EQ(tested.log, plain.log);
  }
}

TEST(SyncTest, NamesTheTickAndValueOfHiddenState) {
  Gallery game;
  const Entity shot = game.world.spawn(Shot{1000});
  int hidden = 0;
  game.world.system("cheat", [&](World& w, double) {
    if (w.tick() == 12) w.get<Shot>(shot).range = ++hidden;
  });
  EXPECT_EQ(first_desync(game), "desync at tick 12: entity #1, Shot.range is 1 at first and 3 after a rollback");
}

TEST(SyncTest, FindsStateThatOnlyAWrongFutureSets) {
  Gallery game;
  bool fired = false;
  game.world.on_add<Shot>([&](World& w, Entity) { fired = fired || w.tick() == 20; });
  game.world.system("remember", [&](World& w, double) { w.singleton<Trail>().hash += fired ? 1 : 0; });
  const std::string message = first_desync(game, {.wrong_input = [](Tick, std::size_t) { return Input{"f"}; }});
  EXPECT_TRUE(contains(message, "desync at tick 13: Trail.hash is 0 at first and 1 after a rollback"));
}

TEST(SyncTest, FindsHiddenStateInEffects) {
  Gallery game;
  int hidden = 0;
  game.world.system("count", [&](World& w, double) {
    if (w.tick() == 3) w.effect("sound", std::to_string(++hidden));
  });
  EXPECT_EQ(first_desync(game), R"(desync at tick 3: effect 1 is sound "1" at first and sound "3" after a rollback)");
}

TEST(SyncTest, RefusesMisuse) {
  Gallery game;
  EXPECT_THROW(SyncTest(game.world, {.depth = 0}), std::invalid_argument);
  SyncTest test(game.world);
  EXPECT_THROW(test.advance(std::vector<Input>(9)), std::invalid_argument);
  test.advance(idle);
  game.step(idle);
  EXPECT_TRUE(contains(thrown<std::logic_error>([&] { test.advance(idle); }), "without its sync test"));
}

}  // namespace
}  // namespace belay::test
