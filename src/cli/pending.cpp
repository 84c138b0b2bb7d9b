#include "cli/commands.hpp"
#include "cli/recording.hpp"
#include "cli/window.hpp"

namespace belay::cli {

[[gnu::weak]] int diff_saves(const Options&) { throw Error("not built"); }
[[gnu::weak]] int new_game(const Options&) { throw Error("not built"); }
[[gnu::weak]] int write_definitions(const Options&) { throw Error("not built"); }
[[gnu::weak]] int replay_headless(const Options&) { throw Error("not built"); }
[[gnu::weak]] int host(const Options&) { throw Error("not built"); }
[[gnu::weak]] int join(const Options&) { throw Error("not built"); }
[[gnu::weak]] std::optional<std::string> window_obstacle() { return "not built"; }
[[gnu::weak]] int run_in_window(const Options&) { throw Error("not built"); }
[[gnu::weak]] int replay_in_window(const Options&) { throw Error("not built"); }
[[gnu::weak]] std::unique_ptr<Window> Window::open(Game&, const Options&) { throw Error("not built"); }
struct Recording::Writer {};
[[gnu::weak]] Recording::Recording(const std::string&, const Game&, std::string) { throw Error("not built"); }
[[gnu::weak]] Recording::~Recording() = default;
[[gnu::weak]] void Recording::add(const ConfirmedTick&) {}
[[gnu::weak]] void Recording::finish() {}

}  // namespace belay::cli

[[gnu::weak]] belay::Reload belay::Scripts::reload() { throw Error("not built"); }
