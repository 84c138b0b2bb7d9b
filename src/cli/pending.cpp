#include "cli/commands.hpp"
#include "cli/recording.hpp"
#include "cli/replay.hpp"

namespace belay::cli {

[[gnu::weak]] int diff_saves(const Options&) { throw Error("not built"); }
[[gnu::weak]] int new_game(const Options&) { throw Error("not built"); }
[[gnu::weak]] int write_definitions(const Options&) { throw Error("not built"); }
[[gnu::weak]] int replay_headless(const Options&) { throw Error("not built"); }
[[gnu::weak]] int host(const Options&) { throw Error("not built"); }
[[gnu::weak]] int join(const Options&) { throw Error("not built"); }
[[gnu::weak]] OpenReplay::OpenReplay(const Options& o, PlaybackOptions)
    : replay(Replay::read(o.file)), game({}), playback(game.world(), replay, replay.setup().content) {}
struct Recording::Writer {};
[[gnu::weak]] Recording::Recording(const std::string&, const Game&, std::string) { throw Error("not built"); }
[[gnu::weak]] Recording::~Recording() = default;
[[gnu::weak]] void Recording::add(const ConfirmedTick&) {}
[[gnu::weak]] void Recording::finish() {}

}  // namespace belay::cli

[[gnu::weak]] belay::Reload belay::Scripts::reload() { throw Error("not built"); }
