#pragma once

#include <belay/diff.hpp>
#include <belay/world.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Save files: JSON that outlives the process, and the version of the game that wrote it.
namespace belay {

/// The world's state, that of its scripts included. Saving changes nothing.
/// Throws Error, naming its path, for a value that cannot be saved, and WorldFailed for a failed world.
std::string save(const World& world);
/// A failure or a crash at any point leaves the old file whole.
void save_file(const World& world, const std::string& path);

/// Replaces the world's state. Describe its types and load its scripts first; `loaded` then runs in place of `start`.
/// Ids resolve as saved, while every earlier Entity, Ref and Snapshot is stale.
///
/// Returns warnings, such as for a component that is no longer declared, whose data is kept for later saves.
/// Any failure throws Error, with `name` and the place, and leaves the world as a restore to the same state would.
std::vector<std::string> load(World& world, std::string_view text, std::string_view name = "save");
std::vector<std::string> load_file(World& world, const std::string& path);

/// The version of the game that saves record, from 1, which is the default. A load of an older save calls `migrate`
/// once the state is in place, before any `loaded`. A newer save is refused.
void set_game_version(World& world, int version, std::function<void(World& world, int from)> migrate = {});

/// A save's values by path, for diff(). It needs no world, and runs nothing.
std::vector<StateValue> list_save(std::string_view text, std::string_view name = "save");

}  // namespace belay
