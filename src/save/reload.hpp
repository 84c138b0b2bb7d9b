#pragma once

#include <string>
#include <vector>

#include "world/state.hpp"

// A reload is a save and a load that leave C++ state where it is, and host handles valid.
namespace belay::detail {

inline constexpr std::size_t max_save_bytes = std::size_t{512} << 20U;

std::string write_save(State& state, bool reloading);
std::vector<std::string> read_save(State& state, std::string_view text, std::string_view name, bool reloading);

}  // namespace belay::detail
