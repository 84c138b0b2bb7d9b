#pragma once

#include <belay/scripts.hpp>

#include <functional>

struct lua_State;

namespace belay {

/// For a host with Lua bindings of its own. Call this before Scripts::load. `open` is given each new Lua state before
/// main.lua runs: the first, and one for every load and reload.
///
/// A snapshot copies the Lua heap byte for byte, so nothing in it may own anything outside it: no `__gc`, no external
/// strings, and no Lua pointer or registry reference that C++ keeps, unless `open` made it. Light userdata are Belay's
/// handles. The checksum does not see the bytes of a full userdata, and a save refuses one.
void on_lua_open(Scripts& scripts, std::function<void(lua_State*)> open);

}  // namespace belay
