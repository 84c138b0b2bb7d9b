#pragma once

#include <belay/player.hpp>

#include <SDL3/SDL.h>

#include <map>
#include <optional>

#include "support/expect.hpp"

namespace belay::test {

/// A world with files in memory, in a window that needs no display.
class PlayerFixture : public testing::Test {
 protected:
  PlayerFixture() {
    set_hint(SDL_HINT_VIDEO_DRIVER, "offscreen");
    set_hint(SDL_HINT_RENDER_DRIVER, "software");
    set_hint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    set_hint(SDL_HINT_RENDER_VSYNC, "0");
    set_hint(SDL_HINT_AUDIO_DRIVER, "dummy");
    set_hint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
    add_standard_components(world);
    world.assets().set_files({[this] { return Files::memory(disk).list(); },
                              [this](const std::string& name) {
                                ++reads;
                                return disk.at(name);
                              }});
  }
  ~PlayerFixture() override {
    player.reset();
    SDL_Quit();
  }

  static void set_hint(const char* name, const char* value) { SDL_SetHintWithPriority(name, value, SDL_HINT_OVERRIDE); }

  void open(bool headless = false) {
    player.emplace(world, settings,
                   PlayerOptions{headless, [this](std::string_view warning) { warnings.emplace_back(warning); }});
  }

  void push(SDL_Event event) {
    SDL_PushEvent(&event);
    player->poll();
  }
  void key(SDL_Scancode code, bool down) {
    push({.key = {.type = down ? SDL_EVENT_KEY_DOWN : SDL_EVENT_KEY_UP,
                  .scancode = code,
                  .key = SDL_GetKeyFromScancode(code, SDL_KMOD_NONE, false),
                  .down = down}});
  }

  std::map<std::string, std::string> disk;
  int reads = 0;
  Settings settings{.width = 200, .height = 100};
  World world;
  std::vector<std::string> warnings;
  std::optional<Player> player;
};

}  // namespace belay::test
