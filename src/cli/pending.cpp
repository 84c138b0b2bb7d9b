#include <belay/scripts.hpp>
#include "cli/commands.hpp"

namespace belay::cli {

[[gnu::weak]] int diff_saves(const Options&) { throw Error("not built"); }
[[gnu::weak]] int new_game(const Options&) { throw Error("not built"); }
[[gnu::weak]] int write_definitions(const Options&) { throw Error("not built"); }

}  // namespace belay::cli

[[gnu::weak]] belay::Reload belay::Scripts::reload() { throw Error("not built"); }
