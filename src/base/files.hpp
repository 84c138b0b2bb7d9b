#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace belay::detail {

/// A whole regular file. Throws Error, naming the path and the cause, also for a file of more than `max_bytes`.
std::string read_file(const std::string& path, std::size_t max_bytes);
/// Writes beside the file, syncs and renames, so that a failure or a crash at any point leaves the old file whole.
/// Throws Error, naming the path and the cause.
void replace_file(const std::string& path, std::string_view bytes);

}  // namespace belay::detail
