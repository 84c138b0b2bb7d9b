// Keys, gamepads and sound.
#include <belay/history.hpp>

#include "player/player_fixture.hpp"

namespace belay {
namespace {

using test::contains;

class DevicesTest : public test::PlayerFixture {
 protected:
  static constexpr std::uint32_t left = 1, fire = 2;

  DevicesTest() {
    settings.actions = {{"left", {{"A"}, {"left"}}, {"dpleft"}},
                        {"fire", {{"Space", "Left Shift"}}, {"a", "righttrigger"}}};
  }

  Controls controls(std::size_t seat) {
    player->poll();
    return Controls::from_input(player->input(seat));
  }

  SDL_Joystick* plug() {
    SDL_VirtualJoystickDesc gamepad;
    SDL_INIT_INTERFACE(&gamepad);
    gamepad.type = SDL_JOYSTICK_TYPE_GAMEPAD;
    gamepad.naxes = SDL_GAMEPAD_AXIS_COUNT;
    gamepad.nbuttons = SDL_GAMEPAD_BUTTON_COUNT;
    SDL_Joystick* joystick = SDL_OpenJoystick(SDL_AttachVirtualJoystick(&gamepad));
    player->poll();
    return joystick;
  }
};

TEST_F(DevicesTest, EachSeatHasItsKeys) {
  open();
  key(SDL_SCANCODE_LEFT, true);
  key(SDL_SCANCODE_LSHIFT, true);
  player->ticked();
  EXPECT_EQ(controls(0).held, fire);
  EXPECT_EQ(controls(1).held, left);
  EXPECT_EQ(controls(100).held, 0U);
  EXPECT_EQ(Controls::from_input(player->input()).held, left | fire);
}

TEST_F(DevicesTest, ATapBetweenTicksLastsOneTick) {
  open();
  key(SDL_SCANCODE_SPACE, true);
  key(SDL_SCANCODE_SPACE, false);
  EXPECT_EQ(controls(0).held, fire);
  player->ticked();
  EXPECT_EQ(controls(0).held, 0U);
}

TEST_F(DevicesTest, AnUnknownNameIsRefused) {
  settings.actions[1].keys[0][0] = "Spcae";
  EXPECT_EQ(test::thrown<Error>([&] { open(); }),
            "game.json: the action 'fire' has the unknown key 'Spcae'; did you mean 'Space'?");
  settings.actions[0].buttons = {""};
  EXPECT_TRUE(contains(test::thrown<Error>([&] { open(); }), "unknown button"));
}

TEST_F(DevicesTest, GamepadsTakeFreeSeatsAndMayBeUnplugged) {
  // Real gamepads would take the first seats.
  set_hint(SDL_HINT_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT, "0x0000/0x0000");
  open();
  SDL_Joystick* first = plug();
  SDL_Joystick* second = plug();
  SDL_SetJoystickVirtualButton(first, SDL_GAMEPAD_BUTTON_SOUTH, true);
  SDL_SetJoystickVirtualAxis(second, SDL_GAMEPAD_AXIS_LEFTX, -32768);
  SDL_SetJoystickVirtualAxis(second, SDL_GAMEPAD_AXIS_LEFTY, 2000);
  EXPECT_EQ(controls(0), (Controls{fire, 0, 0}));
  EXPECT_EQ(controls(1), (Controls{left, -127, 0}));

  SDL_DetachVirtualJoystick(SDL_GetJoystickID(first));
  EXPECT_EQ(controls(0), Controls());
  EXPECT_EQ(controls(1).held, left);
  SDL_SetJoystickVirtualAxis(plug(), SDL_GAMEPAD_AXIS_RIGHT_TRIGGER, 32767);
  EXPECT_EQ(controls(0).held, fire);
}

TEST_F(DevicesTest, ClosingTheWindowEndsPolling) {
  open();
  EXPECT_TRUE(player->poll());
  push({.type = SDL_EVENT_QUIT});
  EXPECT_FALSE(player->poll());
}

// Silence at 8,000 samples a second.
std::string wav(std::uint32_t samples) {
  const auto number = [](std::uint32_t value, std::size_t size) {
    return std::string(reinterpret_cast<const char*>(&value), size);
  };
  return "RIFF" + number(36 + samples, 4) + "WAVEfmt " + number(16, 4) + number(1, 2) + number(1, 2) + number(8000, 4) +
         number(8000, 4) + number(1, 2) + number(8, 2) + "data" + number(samples, 4) + std::string(samples, '\x80');
}

class SoundTest : public test::PlayerFixture {
 protected:
  SoundTest() { disk["long.wav"] = wav(8000 * 60); }

  void sound(const char* file) { world.effect("sound", Value::table({{"file", file}})); }
  std::size_t playing() {
    player->poll();
    return player->sounds_playing();
  }
};

TEST_F(SoundTest, PlaysOnceThroughRollbacksAndStopsOnCancel) {
  open();
  world.system("fire", [&](World& owner, double /*dt*/) {
    if (owner.singleton<Inputs>().now.at(0).bytes.starts_with("fire")) sound("long.wav");
  });
  History history(world);
  history.advance(std::array{Input{"fire"}});
  history.advance(std::array{Input{"fire"}});
  EXPECT_EQ(playing(), 2U);
  history.correct(1, 0, {"fire and duck"});
  history.resimulate();
  EXPECT_EQ(playing(), 2U);
  history.correct(1, 0, {"duck"});
  history.confirm(2);
  EXPECT_EQ(playing(), 1U);
  EXPECT_EQ(reads, 1);
}

TEST_F(SoundTest, ASoundEndsAndVoicesAreBounded) {
  disk["short.wav"] = wav(80);
  open();
  sound("short.wav");
  EXPECT_EQ(player->sounds_playing(), 1U);
  for (int wait = 0; wait < 3000 && playing() > 0; ++wait) SDL_Delay(10);
  EXPECT_EQ(playing(), 0U);
  for (int i = 0; i < 40; ++i) sound("long.wav");
  EXPECT_EQ(playing(), 32U);
}

TEST_F(SoundTest, BadSoundsAreSilentAndWarnOnce) {
  disk["cut.wav"] = wav(100).substr(0, 30);
  open();
  const std::uint64_t checksum = world.checksum();
  for (int i = 0; i < 3; ++i) {
    sound("missing.wav");
    sound("cut.wav");
    world.effect("sound", 5);
  }
  EXPECT_EQ(playing(), 0U);
  ASSERT_EQ(warnings.size(), 3U);
  EXPECT_TRUE(contains(warnings[0], "missing.wav: there is no such file"));
  EXPECT_TRUE(contains(warnings[1], "cut.wav: not a WAV"));
  EXPECT_TRUE(contains(warnings[2], "needs a file"));
  EXPECT_EQ(world.checksum(), checksum);
}

TEST_F(SoundTest, WithoutADeviceTheGameIsSilent) {
  set_hint(SDL_HINT_AUDIO_DRIVER, "none");
  open();
  sound("long.wav");
  sound("long.wav");
  EXPECT_EQ(playing(), 0U);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_TRUE(contains(warnings[0], "no sound device"));
}

}  // namespace
}  // namespace belay
