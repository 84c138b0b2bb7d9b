#include <cstdlib>

#include "net/match.hpp"

namespace belay::test {
namespace {

// BELAY_MATCHES=10000 runs more.
std::uint64_t match_count() {
  if (const char* count = std::getenv("BELAY_MATCHES")) return std::stoull(count);
#ifdef NDEBUG
  return 300;
#else
  return 30;
#endif
}

void cut_one_way_for_a_while(Match& match, Random& random, const LinkConditions& link) {
  Node& node = match.nodes[random.integer(1, std::ssize(match.nodes) - 1)];
  SimulatedLink& direction = random.integer(0, 1) == 0 ? node.up : node.down;
  direction.set_conditions(outage);
  match.run_for(random.number() * 2);
  direction.set_conditions(link);
}

void play_seeded_match(std::uint64_t seed) {
  Random random(seed);
  const auto players = static_cast<std::size_t>(seed % 4 == 0 ? random.integer(2, 8) : random.integer(2, 3));
  const LinkConditions link{random.number() * 0.25, random.number() * 0.06, random.number() * 0.2,
                            random.number() * 0.1};
  const Tick last = random.integer(150, 400);
  Match match(tag_setup(seed, players),
              {.input_delay = static_cast<int>(random.integer(0, 5)),
               .max_rollback = static_cast<int>(random.integer(4, 20)),
               .checksum_every = static_cast<int>(random.integer(10, 60)),
               .last_tick = last},
              link);
  ASSERT_TRUE(match.start());
  for (Node& node : match.nodes) {
    node.clock_rate = 0.98 + random.number() * 0.04;
    node.frame = 1.0 / static_cast<double>(random.integer(25, 144));
  }
  match.run_for(random.number());
  if (random.integer(0, 1) == 0) match.join({.spectate = true});
  cut_one_way_for_a_while(match, random, link);

  std::optional<std::size_t> crashed;
  if (random.integer(0, 2) == 0 && match.host().session->confirmed() < last - 100) {
    crashed = match.nodes[1].session->seat();
    match.nodes[1].session.reset();
    match.join();
  }
  ASSERT_TRUE(match.run_to_end(300));

  for (const Node& node : match.nodes) {
    // One who comes as the game ends may find it over, or the host gone.
    if (!node.session || !node.game) continue;
    ASSERT_TRUE(ended_well(match, node, last));
  }
  for (std::size_t seat = 0; seat < players; ++seat) {
    ASSERT_EQ(changes_of(match.host(), seat).empty(), seat != crashed);
    for (Tick tick = 1; tick <= last; ++tick) {
      const Input& input = match.host().confirmed[tick - 1][seat];
      ASSERT_EQ(input, (input.connected ? tag_input(seed, seat, tick) : Input{"", false}));
    }
  }
}

TEST(Session, SeededMatchesEqualOfflineRuns) {
  for (std::uint64_t seed = 0; seed < match_count() && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    play_seeded_match(seed);
  }
}

TEST(Session, StartsWhenTheSeatsAreFullWithTheHostsSetup) {
  belay::Setup setup = tag_setup(11, 3);
  Random noise;
  while (setup.save.size() < 300'000) setup.save += static_cast<char>(noise.bits());
  Match match(setup, {.last_tick = 50}, poor_link);
  Node& first = match.join();
  EXPECT_TRUE(first.is(Status::connecting));
  match.run_for(8);
  EXPECT_TRUE(first.is(Status::waiting));
  EXPECT_EQ(first.session->players_present(), 2);
  EXPECT_EQ(first.game->seed, 11);
  EXPECT_EQ(match.host().game->world.tick(), 0);

  Node& second = match.join();
  ASSERT_TRUE(match.run_to_end());
  EXPECT_EQ(first.session->seat(), 1);
  EXPECT_EQ(second.session->seat(), 2);
  for (const Node& node : match.nodes) EXPECT_TRUE(ended_well(match, node, 50));
}

TEST(Session, PlaysGuessesAndCancelsTheWrongOnes) {
  Match match(tag_setup(1, 2), {.max_rollback = 7, .last_tick = 600}, poor_link);
  ASSERT_TRUE(match.start() && match.run_to_end());
  for (const Node& node : match.nodes) {
    EXPECT_TRUE(ended_well(match, node, 600));
    EXPECT_GT(node.game->cancelled, 0);
    EXPECT_EQ(node.game->played.size() - node.game->cancelled, node.game->confirmed.size());
    EXPECT_EQ(node.session->stats().max_rollback_depth, 7);
  }
}

TEST(Session, KeepsRealTimeAndReportsTheLink) {
  Match match(tag_setup(2, 2), {}, poor_link);
  ASSERT_TRUE(match.start());
  match.run_for(20);
  for (const Node& node : match.nodes) {
    const SessionStats stats = node.session->stats();
    EXPECT_NEAR(node.game->world.tick(), 1200, 5);
    EXPECT_NEAR(stats.ping, 0.165, 0.025);
    EXPECT_NEAR(stats.loss, 0.1, 0.05);
    EXPECT_EQ(stats.stalls, 0);
  }
}

TEST(Session, InputDelayThatCoversTheLagNeedsNoRollback) {
  Match match(tag_setup(3, 2), {.input_delay = 10}, {.lag = 0.03});
  ASSERT_TRUE(match.start());
  match.run_for(1);
  const auto resimulated = [&](int peer) { return match.nodes[peer].session->stats().resimulated; };
  const auto at_first = resimulated(0) + resimulated(1);
  match.run_for(5);
  EXPECT_EQ(resimulated(0) + resimulated(1), at_first);
}

TEST(Session, PlaysInLockstepWithoutRollbackOrDelay) {
  Match match(tag_setup(4, 3), {.input_delay = 0, .max_rollback = 0, .last_tick = 60}, poor_link);
  ASSERT_TRUE(match.start() && match.run_to_end());
  for (const Node& node : match.nodes) {
    EXPECT_TRUE(ended_well(match, node, 60));
    EXPECT_EQ(node.session->stats().resimulated, 0);
  }
}

TEST(Session, KeepsOtherTickRates) {
  for (const double rate : {5, 240}) {
    belay::Setup setup = tag_setup(5, 2);
    setup.dt = 1 / rate;
    Match match(setup, {.max_rollback = 48}, poor_link);
    ASSERT_TRUE(match.start());
    match.run_for(6);
    for (const Node& node : match.nodes) EXPECT_NEAR(node.game->world.tick(), 6 * rate, 2 + rate / 10);
  }
}

TEST(Session, CarriesTheLargestInputsOfEightPlayers) {
  Match match(tag_setup(6, 8), {.last_tick = 300}, poor_link);
  match.wiretap = [](Address, Address, std::string_view bytes) { ASSERT_LE(bytes.size(), Datagram::max_bytes); };
  ASSERT_TRUE(match.start());
  for (Node& node : match.nodes) {
    node.game->script = [](Tick tick, std::size_t) { return Input{std::string(64, static_cast<char>(tick))}; };
  }
  match.run_for(3);
  match.join({.spectate = true});
  ASSERT_TRUE(match.run_to_end(10));
  for (const Node& node : match.nodes) EXPECT_TRUE(ended_well(match, node, 300));
}

TEST(Session, ALateSpectatorCatchesUpInSilence) {
  Match match(tag_setup(7, 2), {.last_tick = 2400}, poor_link);
  ASSERT_TRUE(match.start());
  match.run_for(30);
  Node& spectator = match.join({.spectate = true});
  ASSERT_TRUE(match.run_until([&] { return spectator.is(Status::catching_up); }, 3));
  EXPECT_GT(spectator.session->latest(), spectator.session->confirmed() + 1500);
  ASSERT_TRUE(match.run_until([&] { return spectator.is(Status::playing); }, 3));
  match.run_for(2);
  const auto stalls = spectator.session->stats().stalls;
  match.run_for(2);
  EXPECT_LE(spectator.session->stats().stalls - stalls, 2);
  EXPECT_NEAR(spectator.session->confirmed(), match.host().session->confirmed() - 10, 10);

  ASSERT_TRUE(match.run_to_end());
  EXPECT_TRUE(ended_well(match, spectator, 2400));
  EXPECT_EQ(spectator.session->seat(), std::nullopt);
  EXPECT_GT(spectator.game->played.at(0), 1800);
  EXPECT_EQ(spectator.game->cancelled, 0);
  EXPECT_EQ(match.host().session->stats().stalls, 0);
}

TEST(Session, ACrashedPlayerTakesTheSameSeatAgain) {
  Match match(tag_setup(8, 3), {.last_tick = 1500}, poor_link);
  Node& first = match.join({.identity = "first"});
  match.run_for(2);
  Node& second = match.join({.identity = "second"});
  match.run_for(4);
  first.session.reset();
  second.session.reset();
  Node& second_again = match.join({.identity = "second"});
  match.run_for(12);
  const auto stalls = match.host().session->stats().stalls;
  Node& first_again = match.join({.identity = "first"});
  ASSERT_TRUE(match.run_to_end());

  EXPECT_EQ(first_again.session->seat(), 1);
  EXPECT_EQ(second_again.session->seat(), 2);
  for (const Node* node : {&match.host(), &first_again, &second_again}) EXPECT_TRUE(ended_well(match, *node, 1500));
  EXPECT_EQ(changes_of(match.host(), 1).size(), 2);
  EXPECT_EQ(changes_of(match.host(), 2).size(), 2);
  EXPECT_LT(match.host().session->stats().stalls - stalls, 15) << "a return must not hold the others up";
}

TEST(Session, AGuestWhoLeavesCostsNoTimeOut) {
  Match match(tag_setup(9, 3), {.last_tick = 300}, poor_link);
  Node& early = match.join({}, 100);
  match.run_for(2);
  Node& quitter = match.join();
  match.run_for(4);
  quitter.session->leave();
  const Tick left_at = quitter.session->confirmed();
  ASSERT_TRUE(match.run_to_end(3));
  EXPECT_TRUE(ended_well(match, early, 100));
  EXPECT_TRUE(ended_well(match, quitter, left_at));
  EXPECT_TRUE(ended_well(match, match.host(), 300));
  EXPECT_EQ(changes_of(match.host(), 1), std::vector<Tick>{101});
}

TEST(Session, GuestsSayThatTheHostLeftOrFellSilent) {
  for (const bool crash : {false, true}) {
    Match match(tag_setup(10, 2), {}, poor_link);
    ASSERT_TRUE(match.start());
    match.join({.spectate = true});
    match.run_for(3);
    crash ? match.host().session.reset() : match.host().session->leave();
    ASSERT_TRUE(match.run_to_end(crash ? 6 : 2));
    for (const Node* node : {&match.nodes[1], &match.nodes[2]}) {
      EXPECT_TRUE(
          contains(node->error, crash ? "the host has been silent for 5 s, at tick " : "the host left at tick"));
      EXPECT_TRUE(matches_offline_run(match, *node));
    }
    EXPECT_EQ(match.host().error, "");
  }
}

TEST(Session, EitherSideMayLeaveBeforeTheStart) {
  Match match(tag_setup(10, 3), {}, poor_link);
  Node& quitter = match.join();
  match.run_for(2);
  quitter.session->leave();
  match.run_for(1);
  EXPECT_TRUE(ended_well(match, quitter, 0));
  Node& waiter = match.join();
  match.run_for(2);
  EXPECT_EQ(waiter.session->seat(), 1);
  match.host().session->leave();
  ASSERT_TRUE(match.run_to_end(2));
  EXPECT_EQ(waiter.error, "the host left at tick 0");
}

TEST(Session, AHandlerMayEndTheGameAtItsTick) {
  Session* host = nullptr;
  const auto leave_at_77 = [&](const ConfirmedTick& tick) {
    if (tick.tick == 77) host->leave();
  };
  Match match(tag_setup(12, 2), {.on_confirm = leave_at_77}, poor_link);
  host = &*match.host().session;
  match.host().frame = 0.1;
  ASSERT_TRUE(match.start() && match.run_to_end());
  EXPECT_TRUE(ended_well(match, match.host(), 77));
}

TEST(Session, RefusesBadOptions) {
  const belay::Setup setup = tag_setup(1, 2);
  TagGame game(setup);
  const Transport nowhere{[](Address, std::string_view) {}, [] { return std::optional<Datagram>(); }};
  EXPECT_THROW(Session::host({}, game.world, setup), std::invalid_argument);
  for (const std::size_t players : {1, 9}) {
    EXPECT_THROW(Session::host(nowhere, game.world, {.players = players}), std::invalid_argument);
  }
  for (const SessionOptions& options :
       {SessionOptions{.input_delay = -1}, {.max_rollback = 61}, {.checksum_every = 0}, {.timeout = 0}}) {
    EXPECT_THROW(Session::host(nowhere, game.world, setup, options), std::invalid_argument);
  }
  EXPECT_THROW(Session::join(nowhere, {}), std::invalid_argument);
  Session session = Session::host(nowhere, game.world, setup);
  EXPECT_THROW(session.update(0, Input{std::string(65, 'x')}), std::invalid_argument);
  EXPECT_THROW(session.update(std::numeric_limits<double>::infinity(), Input()), std::invalid_argument);
  EXPECT_EQ(session.status(), Status::waiting);
}

TEST(SimulatedLink, DelaysLosesAndRepeatsAsItIsTold) {
  SimulatedLink link({.lag = 0.1, .jitter = 0.05, .loss = 0.2, .duplicates = 0.5}, 1);
  for (Address i = 0; i < 2000; ++i) link.send(0, {i, ""});
  EXPECT_FALSE(link.receive(0.049));
  std::vector<Address> arrived;
  while (const auto datagram = link.receive(0.15)) arrived.push_back(datagram->peer);
  EXPECT_TRUE(link.empty());
  EXPECT_NEAR(std::ssize(arrived), 2000 * 0.8 * 1.5, 100);
  EXPECT_FALSE(std::ranges::is_sorted(arrived));
  EXPECT_THROW(SimulatedLink({.loss = 1.5}), std::invalid_argument);
}

}  // namespace
}  // namespace belay::test
