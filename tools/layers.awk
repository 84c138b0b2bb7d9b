# Checks that each file includes only its own layer and those below, and only the libraries that its layer may use.

# layer(NAME, its public headers, the libraries that it may include), lowest first.
function layer(name, headers, libraries,    list, i) {
  rank[name] = ++layers
  for (i = split(headers, list); i > 0; i--) layer_of[list[i]] = name
  for (i = split(libraries, list); i > 0; i--) { is_library[list[i]]; may_use[name, list[i]] }
}

BEGIN {
  layer("base", "error files key math random slot_map tree", "sleef")
  layer("assets", "assets", "")
  layer("world", "description detail diff entity event input ref snapshot state_part value world", "xxhash")
  layer("save", "prefab save", "nlohmann")
  layer("rollback", "content history replay setup sync_test timeline", "zstd")
  layer("net", "belay session simulated_link transport", "zstd")
  layer("udp", "udp", "asio sodium")
  layer("script", "lua scripts", "lua lauxlib lualib")
  layer("game", "components game settings", "nlohmann")
  layer("player", "inspector player", "SDL3 imgui")
  layer("cli", "", "CLI")
}

function fail(message) {
  print FILENAME ":" FNR ": " message > "/dev/stderr"
  failed = 1
}

FNR == 1 {
  split(FILENAME, parts, /[\/.]/)
  public = parts[1] == "include"
  own = public ? layer_of[parts[3]] : parts[2]
  if (!(own in rank)) fail("this file is in no layer; add it to tools/layers.awk")
}

/^#include / {
  split($2, parts, /[<"\/.]/)
  name = parts[2]
  sub(/_(impl|internal|stdlib|errors).*/, "", name)
  used = name == "belay" ? layer_of[parts[3]] : $2 ~ /^".*\// ? name : ""
  if (used in rank && own in rank && rank[used] > rank[own]) fail("the layer " own " cannot use " used ", which is above it")
  if (used == "" && $2 ~ /^</ && name in is_library && (public || !((own, name) in may_use))) {
    fail(public ? "a public header cannot include " name : "the layer " own " cannot use the library " name)
  }
}

END { exit failed }
