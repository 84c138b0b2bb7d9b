#include <belay/components.hpp>
#include <belay/scripts.hpp>

#include "player/screen.hpp"

namespace belay {
namespace {

struct Hunter {
  EntityId prey;
  std::string name = "50%s ##off";
  std::vector<int> marks{71, 72};
};

class InspectorTest : public testing::Test {
 protected:
  InspectorTest() {
    add_standard_components(world);
    world.describe<Hunter>("Hunter")
        .field("prey", &Hunter::prey)
        .field("name", &Hunter::name)
        .field("marks", &Hunter::marks);
    prey = world.spawn(Transform{1000, 555}, Velocity{1, 0}, Lifetime{100});
    world.add_space("level");
    hunter = world.spawn_in("level", Hunter{prey.id()});
    world.spawn_child(hunter, Shape{});
    timeline.reset();
  }

  bool run(int ticks) {
    for (int i = 0; i < ticks; ++i) {
      world.step(1);
      timeline.record();
    }
    return true;
  }

  World world;
  Entity prey;
  Entity hunter;
  int edits = 0;
  Timeline timeline{world, {.dt = 1}};
  Inspector inspector{world,
                      {.timeline = &timeline, .advance = [this] { return run(1); }, .on_edit = [this] { ++edits; }}};
  test::Screen screen{inspector};
};

TEST_F(InspectorTest, ListsSpacesAndEntitiesAndSearchesThem) {
  EXPECT_TRUE(screen.shows("space level #2 Hunter #3 Shape space main #1 Lifetime Transform Velocity"));
  screen.click("Search");
  screen.enter("shape");
  EXPECT_TRUE(screen.shows("space level #3 Shape space main"));
  screen.click("#3 Shape");
  EXPECT_EQ(world.number(inspector.selection()), 3U);
  EXPECT_TRUE(screen.shows("child of #2 Hunter"));
}

TEST_F(InspectorTest, AHandleIsALinkAndADeadOneSaysSo) {
  inspector.select(hunter);
  EXPECT_TRUE(screen.shows("50%s ##off"));
  screen.click("space main");
  screen.click("#1 Lifetime");
  EXPECT_EQ(inspector.selection(), prey);
  run(100);
  EXPECT_EQ(world.spawn(Transform{}).id().slot(), prey.id().slot());
  EXPECT_TRUE(screen.shows("Entity #1 no longer exists"));
  inspector.select(hunter);
  EXPECT_TRUE(screen.shows("dead entity"));
}

TEST_F(InspectorTest, ASelectionThatIsRolledAwayNeverBecomesAnother) {
  Entity born;
  world.system("spawn", [&](World& owner, double /*dt*/) {
    if (owner.tick() == 5) born = owner.spawn(Camera{});
  });
  run(10);
  inspector.select(born);
  inspector.step(-5);
  EXPECT_TRUE(screen.shows("Entity #4 in space main"));
  inspector.step(-1);
  EXPECT_TRUE(screen.shows("Entity #4 no longer exists"));
  run(3);
  ASSERT_EQ(born.id(), inspector.selection().id());
  EXPECT_TRUE(screen.shows("Entity #4 no longer exists"));
}

TEST_F(InspectorTest, EditsReachTheWorldAndTheTimeline) {
  run(10);
  inspector.select(prey);
  screen.click("555");
  screen.enter("-2.5");
  EXPECT_EQ(world.get<Transform>(prey).y, -2.5);
  EXPECT_TRUE(inspector.paused());
  EXPECT_EQ(edits, 1);
  inspector.step(-1);
  EXPECT_EQ(world.get<Transform>(prey).y, 555);
  inspector.step(3);
  EXPECT_EQ(world.get<Transform>(prey).y, -2.5);
  EXPECT_EQ(world.tick(), 12);

  inspector.select(hunter);
  screen.click("marks");
  screen.click("72");
  screen.enter("9");
  EXPECT_EQ(world.get<Hunter>(hunter).marks, (std::vector{71, 9}));
}

TEST_F(InspectorTest, ARefusedEditSaysWhyAndChangesNothing) {
  inspector.select(world.children(hunter).at(0));
  const std::uint64_t checksum = world.checksum();
  screen.click("circle");
  screen.enter("star");
  EXPECT_TRUE(screen.shows(R"(cannot set Shape.kind: expected "circle" or "rectangle")"));
  EXPECT_EQ(world.checksum(), checksum);
  EXPECT_EQ(edits, 0);
}

TEST_F(InspectorTest, ButtonsAndTheSliderMoveThroughTime) {
  run(90);
  screen.click("Pause");
  EXPECT_TRUE(inspector.paused());
  screen.click("Back");
  EXPECT_EQ(world.tick(), 89);
  screen.click("Step");
  screen.click("Step");
  EXPECT_EQ(world.tick(), 91);
  screen.click("tick 91", -170);
  EXPECT_NEAR(static_cast<double>(world.tick()), 22, 3);
  EXPECT_EQ(world.get<Transform>(prey).x, static_cast<double>(1000 + world.tick()));
  screen.click("Play");
  EXPECT_FALSE(inspector.paused());
}

TEST_F(InspectorTest, LookingEverywhereChangesNothing) {
  world.get<Sprite>(world.spawn(Sprite{})).image = world.assets().load<Image>("hero.png");
  world.send_after(hunter, 100, "wake", 7);
  timeline.record_edit();
  run(80);
  const std::uint64_t checksum = world.checksum();
  inspector.set_paused(true);

  inspector.select(prey);
  screen.click("plot");
  EXPECT_TRUE(screen.shows("Lifetime.remaining 20 to 100"));
  screen.click("Changes");
  EXPECT_TRUE(screen.shows("from tick 79 to 80"));
  EXPECT_TRUE(screen.shows("entity #1, Transform.x 1079.0 -> 1080.0"));
  screen.click("Since a fixed tick");
  inspector.step(-20);
  EXPECT_TRUE(screen.shows("Transform.x 1080.0 -> 1060.0"));
  inspector.step(20);
  screen.click("State");
  screen.click("Search");
  screen.enter("transform");
  EXPECT_TRUE(screen.shows("entity #1, Transform.y 555.0"));
  screen.click("Assets");
  screen.click("hero.png: 3 holders");
  EXPECT_TRUE(screen.shows("#4 Sprite"));
  screen.click("Waits");
  EXPECT_TRUE(screen.shows(R"("wake", 7 in 20 ticks, #2 Hunter)"));
  screen.click("Cost");
  EXPECT_TRUE(screen.shows("A tick none has run"));
  EXPECT_EQ(world.checksum(), checksum);
  EXPECT_EQ(timeline.last(), 80);

  run(1);
  for (int wait = 0; wait < 15; ++wait) screen.text();
  EXPECT_TRUE(screen.shows("system move"));
}

class LuaInspectorTest : public testing::Test {
 protected:
  static constexpr const char* script = R"(
    local Vec = { __index = { length = function(v) return v.x end } }
    local Pilot = belay.component("Pilot", { hp = 333, brave = false })
    function Pilot:start()
      self.aim = setmetatable({ x = 444, on_done = print }, Vec)
      belay.store.aim = self.aim
    end
    function Pilot:run()
      while true do
        belay.wait(10)
        self.hp = self.hp - math.random(3)
      end
    end
    function Pilot:on_report() print(self.hp, self.aim:length(), belay.store.aim == self.aim) end
    belay.on("start", function() belay.spawn({ Pilot = {} }) end))";

  struct Run {
    Run() {
      scripts.load();
      scripts.start();
      timeline.emplace(world);
      world.each({"Pilot"}, [&](Entity entity) { pilot = entity; });
    }
    void advance(int ticks) {
      for (int i = 0; i < ticks; ++i) {
        world.step(1.0 / 60);
        timeline->record();
      }
    }

    World world;
    std::string printed;
    Scripts scripts{world, {.files = Files::memory({{"main.lua", script}}), .on_print = [this](std::string_view line) {
                              printed = line;
                            }}};
    std::optional<Timeline> timeline;
    Entity pilot;
  };

  Run run;
  Inspector inspector{run.world, {.scripts = &run.scripts, .timeline = &*run.timeline}};
  test::Screen screen{inspector};
};

TEST_F(LuaInspectorTest, AnEditInsideATableKeepsTheTable) {
  inspector.select(run.pilot);
  screen.click("333");
  screen.enter("7");
  screen.click("aim");
  screen.click("444");
  screen.enter("12");
  run.world.send(run.pilot, "report");
  EXPECT_EQ(run.printed, "7\t12\ttrue");
  EXPECT_THROW(run.world.write_at(run.pilot, "Pilot", std::array<Value, 2>{"hp", "x"}, 1), Error);
}

TEST_F(LuaInspectorTest, AGameThatIsLookedAtRunsAsOneThatIsNot) {
  Run unseen;
  inspector.select(run.pilot);
  inspector.set_paused(true);
  for (const char* place : {"plot", "Changes", "State", "Cost", "Waits"}) {
    run.advance(31);
    unseen.advance(31);
    screen.click(place);
    EXPECT_EQ(run.world.checksum(), unseen.world.checksum()) << place;
  }
  EXPECT_TRUE(screen.shows("main.lua:10, in Pilot:run in 5 ticks, #1 Pilot"));
}

TEST(ReadOnlyInspectorTest, HasNoTimelineAndRefusesEdits) {
  World world;
  add_standard_components(world);
  Inspector inspector(world, {.editable = false});
  inspector.select(world.spawn(Camera{555}));
  test::Screen screen(inspector);
  screen.click("555");
  screen.enter("2");
  inspector.step(1);
  EXPECT_TRUE(screen.shows("555"));
  EXPECT_FALSE(screen.shows("Pause"));
  EXPECT_FALSE(inspector.paused());
}

}  // namespace
}  // namespace belay
