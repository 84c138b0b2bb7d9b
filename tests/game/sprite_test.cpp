#include <belay/game.hpp>
#include <belay/save.hpp>

#include <gtest/gtest.h>

namespace belay {
namespace {

struct SpriteGame {
  explicit SpriteGame(bool has_loader) {
    if (has_loader) {
      game.world().assets().set_loader<Image>(
          [](std::string_view /*bytes*/, std::string_view /*name*/) { return Image{}; });
    }
    game.scripts().load();
  }

  std::string printed;
  Game game{{{.files = Files::memory({
                  {"Hero.png", ""},
                  {"hero.prefab.json", R"({"version": 1, "components": {"Sprite": {"image": "HERO.png"}}})"},
                  {"main.lua", R"(
                    belay.on("start", function()
                      belay.spawn({}, { prefab = "hero" })
                      belay.spawn({ Sprite = { image = "missing.png" } })
                      belay.spawn({ Sprite = {} }).Sprite.image = "art/../hero.png"
                    end)
                    belay.on("tick", function()
                      for _, sprite in belay.query("Sprite") do print(sprite.image) end
                    end))"},
              }),
              .on_print = [this](std::string_view line) { (printed += line) += ';'; }}}};
};

TEST(SpriteTest, ScriptsPrefabsAndSavesNameOneImageWithOrWithoutALoader) {
  SpriteGame bare(false);
  bare.game.scripts().start();
  SpriteGame started(true);
  started.game.scripts().start();
  SpriteGame loaded(true);
  load(loaded.game.world(), save(bare.game.world()), "the save");
  EXPECT_EQ(started.game.world().checksum(), bare.game.world().checksum());

  for (SpriteGame* each : {&started, &loaded}) {
    each->game.world().step(each->game.dt());
    EXPECT_EQ(each->printed, "HERO.png;missing.png;art/../hero.png;");
    std::vector<const Image*> images;
    each->game.world().each<const Sprite>([&](const Sprite& sprite) { images.push_back(sprite.image.get()); });
    EXPECT_NE(images.at(0), nullptr);
    EXPECT_EQ(images, (std::vector<const Image*>{images[0], nullptr, images[0]}));
  }
}

}  // namespace
}  // namespace belay
