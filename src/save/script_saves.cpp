#include "save/script_saves.hpp"

namespace belay::detail {

ScriptSaves* ScriptSaves::of(const State& state) {
  if (state.scripts != nullptr) return dynamic_cast<ScriptSaves*>(state.scripts);
  for (const NamedPart& named : state.parts) {
    if (dynamic_cast<ScriptSaves*>(named.part) == nullptr) continue;
    throw std::logic_error("cannot use saves or prefabs before the scripts are loaded; call load() first");
  }
  return nullptr;
}

ComponentStore* find_store(State& state, std::string_view name) {
  if (ComponentStore* store = state.stores.find(name)) return store;
  for (const auto& [present, described] : state.schema.all()) {
    if (std::ranges::find(described.old_names, name) != described.old_names.end()) return state.stores.find(present);
  }
  const ScriptSaves* scripts = ScriptSaves::of(state);
  return scripts != nullptr ? scripts->renamed(name) : nullptr;
}

}  // namespace belay::detail
