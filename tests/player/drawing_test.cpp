#include <cmath>
#include <limits>
#include <numbers>
#include <set>

#include "player/player_fixture.hpp"
#include "support/folder.hpp"

namespace belay {
namespace {

using test::contains;

constexpr std::uint32_t black = 0, white = 0xffffff, red = 0xff0000, green = 0x00ff00, blue = 0x0000ff;
constexpr std::uint32_t placeholder = 0xff00ff;

// 20 by 10 pixels, in two colours side by side.
std::string png(std::uint32_t left, std::uint32_t right) {
  SDL_Surface* surface = SDL_CreateSurface(20, 10, SDL_PIXELFORMAT_XRGB8888);
  const SDL_Rect half{10, 0, 10, 10};
  SDL_FillSurfaceRect(surface, nullptr, left);
  SDL_FillSurfaceRect(surface, &half, right);
  std::string bytes(1000, '\0');
  SDL_IOStream* stream = SDL_IOFromMem(bytes.data(), bytes.size());
  SDL_SavePNG_IO(surface, stream, false);
  bytes.resize(static_cast<std::size_t>(SDL_TellIO(stream)));
  SDL_CloseIO(stream);
  SDL_DestroySurface(surface);
  return bytes;
}

std::uint32_t pixel(const Image& image, int x, int y) {
  const std::uint8_t* rgb = &image.pixels.at(static_cast<std::size_t>(y * image.width + x) * 4);
  return static_cast<std::uint32_t>(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
}

/// The bounds of all that is not black.
SDL_Rect ink(const Image& image) {
  std::vector<SDL_Point> points;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (pixel(image, x, y) != black) points.push_back({x, y});
    }
  }
  SDL_Rect bounds{};
  SDL_GetRectEnclosingPoints(points.data(), static_cast<int>(points.size()), nullptr, &bounds);
  return bounds;
}

class DrawingTest : public test::PlayerFixture {
 protected:
  DrawingTest() {
    disk["flag.png"] = png(red, blue);
    open();
  }

  static Shape box(const char* color, double layer = 0) {
    return {.kind = Shape::Kind::rectangle, .width = 20, .height = 10, .color = Color(color), .layer = layer};
  }
  Sprite sprite(const char* name) { return {world.assets().load<Image>(name)}; }
  std::uint32_t at(int x, int y) { return pixel(player->capture(), x, y); }
  static SDL_Window* window() {
    SDL_Window** windows = SDL_GetWindows(nullptr);
    SDL_Window* first = windows[0];
    SDL_free(static_cast<void*>(windows));
    return first;
  }
  // What draw() has put in the window, which capture() would replace.
  static Uint8 shown_red(int x, int y) {
    SDL_Surface* surface = SDL_RenderReadPixels(SDL_GetRenderer(window()), nullptr);
    Uint8 value = 0;
    SDL_ReadSurfacePixel(surface, x, y, &value, nullptr, nullptr, nullptr);
    SDL_DestroySurface(surface);
    return value;
  }
};

TEST_F(DrawingTest, ShapesAreCentredAndCirclesAreSmooth) {
  world.spawn(Transform{50, 50}, box("#ff0000"));
  const SDL_Rect bounds = ink(player->capture());
  EXPECT_EQ((std::array{bounds.x, bounds.y, bounds.w, bounds.h}), (std::array{40, 45, 20, 10}));

  world.spawn(Transform{150, 50}, Shape{.radius = 30, .color = Color("#00ff00")});
  const Image image = player->capture();
  EXPECT_EQ(pixel(image, 50, 50), red);
  EXPECT_EQ(pixel(image, 177, 50), green);
  EXPECT_EQ(pixel(image, 175, 75), black);
  std::set<std::uint32_t> shades;
  for (int x = 150; x < 185; ++x) shades.insert(pixel(image, x, 78));
  EXPECT_GT(shades.size(), 3U);
}

TEST_F(DrawingTest, LayersThenSpawnNumbersDecideTheOrder) {
  const Entity early_slot = world.spawn();
  const Entity top = world.spawn(Transform{50, 50}, box("#ff0000", 1));
  world.spawn(Transform{50, 50}, sprite("flag.png"));
  world.destroy(early_slot);
  const Entity latest = world.spawn(Transform{50, 50}, box("#00ff00"));
  EXPECT_EQ(at(55, 50), red);
  world.get<Shape>(top).visible = false;
  EXPECT_EQ(at(55, 50), green);
  world.get<Shape>(latest).color = Color("#00ff0080");
  EXPECT_NEAR(at(55, 50) >> 8U, 128, 2);
  EXPECT_NEAR(at(55, 50) & 255U, 127, 2);
}

TEST_F(DrawingTest, SpritesTakeFramesTintsAndTheirParentsTransform) {
  const Entity parent = world.spawn(Transform{100, 20});
  const Entity flag = world.spawn_child(parent, Transform{15, 0}, sprite("FLAG.png"));
  EXPECT_EQ(at(110, 20), red);
  EXPECT_EQ(at(120, 20), blue);
  world.get<Transform>(parent) = {100, 20, std::numbers::pi / 2, 2};
  EXPECT_EQ(at(100, 35), red);
  EXPECT_EQ(at(100, 65), blue);
  world.get<Transform>(parent) = {100, 20};
  world.get<Sprite>(flag).frame = {10, 0, 10, 10};
  EXPECT_EQ(at(112, 20), blue);
  EXPECT_EQ(at(122, 20), black);
  world.get<Sprite>(flag).color = Color("#ffff80");
  EXPECT_EQ(at(112, 20), 0x80U);
}

TEST_F(DrawingTest, TheNewestCameraLooksAtItsEntity) {
  world.spawn(Transform{-500, 0}, Camera{});
  world.spawn(Transform{1000, 1000}, Camera{2});
  world.spawn(Transform{1020, 1000}, box("#ff0000"));
  world.get<Shape>(world.spawn(Transform{20, 20}, box("#00ff00"))).screen = true;
  EXPECT_EQ(at(158, 58), red);
  EXPECT_EQ(at(162, 58), black);
  EXPECT_EQ(at(20, 20), green);
}

TEST_F(DrawingTest, AResizedWindowKeepsTheAspect) {
  world.spawn(Transform{100, 50, 0, 1000}, box("#ffffff"));
  SDL_SetWindowSize(window(), 400, 400);
  player->poll();
  const SDL_Rect bounds = ink(player->capture());
  EXPECT_EQ((std::array{bounds.x, bounds.y, bounds.w, bounds.h}), (std::array{0, 100, 400, 200}));
}

TEST_F(DrawingTest, MovesAreInterpolatedAndJumpsAreNot) {
  const Entity body = world.spawn(Transform{20, 50}, Velocity{20, 0}, box("#ff0000"));
  player->ticked();
  world.step(1);
  player->ticked();
  player->draw(0.25);
  EXPECT_EQ(shown_red(16, 50), 255);
  EXPECT_EQ(shown_red(36, 50), 0);
  world.get<Velocity>(body).x = 120;
  world.step(1);
  player->ticked();
  player->draw(0.25);
  EXPECT_EQ(shown_red(160, 50), 255);
}

TEST_F(DrawingTest, TextIsSmoothAlignedAndNoFormatString) {
  const Entity label = world.spawn(Transform{100, 10}, Text{"Hé%s", 30});
  const Image image = player->capture();
  const SDL_Rect left = ink(image);
  EXPECT_NEAR(left.x, 102, 3);
  EXPECT_NEAR(left.w, 60, 8);
  EXPECT_GT(std::set(image.pixels.begin(), image.pixels.end()).size(), 20U);
  world.get<Text>(label).align = Text::Align::center;
  const SDL_Rect centred = ink(player->capture());
  EXPECT_NEAR(centred.x + centred.w / 2.0, 100, 3);
  world.get<Text>(label).text += "\r\n\xff\xc3%n";
  EXPECT_GT(ink(player->capture()).h, left.h + 25);
}

TEST_F(DrawingTest, TextSurvivesItsAtlasGrowing) {
  const Entity label = world.spawn(Transform{5, 5}, Text{"Steady"});
  const Image before = player->capture();
  for (int size = 20; size < 200; size += 12) {
    world.spawn(Transform{0, 500}, Text{.text = "ABCDEFGHIJKLMNOPQ", .size = static_cast<double>(size), .layer = -1});
  }
  for (int frame = 0; frame < 3; ++frame) EXPECT_EQ(player->capture().pixels, before.pixels);
  world.destroy(label);
  EXPECT_EQ(ink(player->capture()).w, 0);
}

TEST_F(DrawingTest, BadImagesDrawAPlaceholderAndWarnOnce) {
  disk["cut.png"] = disk["flag.png"].substr(0, 45);
  disk["empty.png"] = "";
  disk["huge.png"] = disk["flag.png"].substr(0, 16) + std::string("\0\0\x20\x01\0\0\0\x01", 8);
  int x = 20;
  for (const char* name : {"missing.png", "cut.png", "empty.png", "huge.png"}) {
    for (const double y : {20, 70}) world.spawn(Transform{static_cast<double>(x), y}, sprite(name));
    const std::uint64_t checksum = world.checksum();
    EXPECT_EQ(at(x + 4, 24), placeholder) << name;
    EXPECT_EQ(world.checksum(), checksum);
    EXPECT_TRUE(warnings.back().starts_with(name)) << warnings.back();
    x += 40;
  }
  ASSERT_EQ(warnings.size(), 4U);
  EXPECT_TRUE(contains(warnings[3], "8193 by 1 pixels, and the limit is 8192"));
}

TEST_F(DrawingTest, AReloadChangesWhatIsDrawn) {
  world.spawn(Transform{50, 50}, sprite("flag.png"));
  world.spawn(Transform{150, 50}, sprite("later.png"));
  EXPECT_EQ(at(45, 50), red);
  disk["later.png"] = disk["flag.png"] = png(green, white);
  world.assets().reload();
  EXPECT_EQ(at(45, 50), green);
  EXPECT_EQ(at(155, 50), white);
}

TEST_F(DrawingTest, WildNumbersDoNoHarm) {
  const double infinity = std::numeric_limits<double>::infinity();
  const std::array values{std::nan(""), infinity, -infinity, 1e300, -1e300, 1e9, 3000.0, 1e-300, 0.0, -1.0, 1.0, 50.0};
  Random random(5);
  const auto wild = [&] { return random.bits() % 2 == 0 ? 1 : values.at(random.bits() % values.size()); };
  const Entity on_top = world.spawn(Transform{50, 50}, box("#ff0000", infinity));
  world.get<Shape>(on_top).screen = true;
  for (int round = 0; round < 200; ++round) {
    Sprite flag = sprite(round % 3 == 0 ? "missing.png" : "flag.png");
    flag.frame = {wild(), wild(), wild(), wild()};
    const Entity entity =
        world.spawn(Transform{wild(), wild(), wild(), wild()}, flag, Text{"ab", wild()}, Camera{wild()},
                    Shape{static_cast<Shape::Kind>(round % 2), wild(), wild(), wild(), {}, std::nan("")});
    ASSERT_EQ(at(50, 50), red) << round;
    world.destroy(entity);
  }
}

TEST_F(DrawingTest, HugeThingsAreStillDrawn) {
  const Entity flag = world.spawn(Transform{100, 50, 0, 1e4}, sprite("flag.png"));
  world.get<Transform>(flag).x -= 5e4;
  EXPECT_EQ(at(10, 10), blue);
  world.spawn(Transform{100, 1e4 + 50}, Shape{.radius = 1e4, .color = Color("#00ff00")});
  EXPECT_EQ(at(100, 45), blue);
  EXPECT_EQ(at(100, 55), green);
}

TEST_F(DrawingTest, ADeepHierarchyIsDrawn) {
  Entity link = world.spawn(Transform{0, 50});
  for (int depth = 0; depth < 20'000; ++depth) link = world.spawn_child(link, Transform{0.005, 0}, Sprite{});
  world.add(link, box("#ff0000"));
  EXPECT_EQ(at(100, 50), red);
}

TEST_F(DrawingTest, AClickInTheSceneSelectsWhatIsOnTop) {
  world.spawn(Transform{50, 50}, box("#ff0000"));
  const Entity top = world.spawn(Transform{50, 50, std::numbers::pi / 2}, box("#00ff00"));
  Inspector inspector(world);
  player->set_inspector(&inspector);
  key(SDL_SCANCODE_F1, true);
  EXPECT_GT(player->capture().width, settings.width);
  const auto click = [&](float x, float y) {
    for (const bool down : {true, false}) {
      const auto type = down ? SDL_EVENT_MOUSE_BUTTON_DOWN : SDL_EVENT_MOUSE_BUTTON_UP;
      push({.button = {.type = type, .button = SDL_BUTTON_LEFT, .down = down, .x = x, .y = y}});
      player->draw();
      player->draw();
    }
    return inspector.selection();
  };
  EXPECT_EQ(click(50, 50), top);
  EXPECT_EQ(world.number(click(50, 50)), 1U);
  EXPECT_EQ(click(50, 50), top);
  EXPECT_EQ(world.number(click(59, 50)), 1U);
  EXPECT_EQ(click(150, 50), Entity());
  player->set_inspector(nullptr);
  EXPECT_EQ(player->capture().width, settings.width);
}

TEST_F(DrawingTest, AHeadlessScreenshotHoldsThePixelsOfAWindow) {
  world.spawn(Transform{50, 50, 1}, sprite("flag.png"), Text{"Hello"});
  const Image in_window = player->capture();
  open(true);
  const test::TemporaryFolder folder;
  player->screenshot(folder.path("é shot.png"));
  world.assets().set_files(Files::folder(folder.path()));
  EXPECT_EQ(world.assets().load<Image>("é shot.png")->pixels, in_window.pixels);
  EXPECT_TRUE(
      contains(test::thrown<Error>([&] { player->screenshot(folder.path("no/shot.png")); }), "no/shot.png: cannot"));
}

}  // namespace
}  // namespace belay
