#include "base/files.hpp"
#include "base/text.hpp"
#include "save/format.hpp"
#include "save/reload.hpp"
#include "save/script_saves.hpp"

namespace belay {
namespace detail {
namespace {

// The tables that kept data refers to, directly or not.
Json tables_in_use(const State& state, const Kept& kept) {
  Json used = Json::object();
  const auto all = kept.sections.find("tables");
  if (all == kept.sections.end()) return used;
  std::vector<const Json*> open;
  for (const auto& [id, components] : kept.components) {
    if (state.alive(id)) open.push_back(&components);
  }
  if (kept.sections.contains("scripts")) open.push_back(&kept.sections["scripts"]);
  while (!open.empty()) {
    const Json& node = *open.back();
    open.pop_back();
    if (!node.is_structured()) continue;
    for (const Json& child : node) open.push_back(&child);
    const auto reference = node.find("$table");
    if (reference == node.end() || !reference->is_string()) continue;
    const auto table = all->find(reference->get_ref<const std::string&>());
    if (table != all->end() && used.emplace(table.key(), *table).second) open.push_back(&*table);
  }
  return used;
}

/// Writes one line for each entity, timer and table, so that the file reads and compares well.
class SaveWriter {
 public:
  SaveWriter(State& state, bool reloading)
      : state_(state), reloading_(reloading), kept_(saves_of(state).kept), encoder_(state), rest_(kept_.sections) {
    rest_["tables"] = tables_in_use(state, kept_);
    if (ScriptSaves* scripts = ScriptSaves::of(state)) scripts_ = scripts->begin_save(encoder_, rest_["tables"]);
  }

  std::string write() {
    text_ = "{";
    add("format", save_format);
    add("version", save_version);
    add("game", {{"version", saves_of(state_).game_version}});
    add("tick", state_.clock.tick);
    add("random", encode_random(state_.clock.random));
    add("spawned", state_.entities.last_number());
    add_lines("spaces", spaces());
    add_entities();
    add_lines("timers", timers());
    if (!reloading_) add_cpp_state();
    if (scripts_) scripts_->finish(rest_);
    for (const auto& [key, section] : rest_.items()) {
      if (!section.empty()) add_lines(key, section);
    }
    add("generations", generations());
    text_.back() = '\n';
    if (text_.size() > max_save_bytes) throw Error("cannot save: the file would be past the limit of 512 MiB");
    return std::move(text_) + "}\n";
  }

 private:
  void add(std::string_view key, const Json& value) { text_ += concat("\n  \"", key, "\": ", value.dump(), ","); }

  void add_line(std::string_view key, const Json& value) {
    text_.append("\n    ").append(key).append(value.dump()) += ',';
  }
  void end_lines(char bracket) {
    if (text_.back() == ',') text_.replace(text_.size() - 1, 1, "\n  ");
    text_ += {bracket, ','};
  }
  void add_lines(std::string_view key, const Json& section) {
    text_ += concat("\n  \"", key, "\": ", section.is_array() ? "[" : "{");
    for (auto item = section.begin(); item != section.end(); ++item) {
      add_line(section.is_array() ? "" : Json(item.key()).dump() + ": ", *item);
    }
    end_lines(section.is_array() ? ']' : '}');
  }

  Json spaces() const {
    Json list = Json::array();
    for (const std::string& name : state_.spaces.names()) {
      list.push_back({{"name", encode_string(name)}, {"paused", state_.world.paused(name)}});
    }
    return list;
  }

  Json generations() const {
    Json::array_t list;
    list.reserve(state_.slots.size());
    for (const Slot& slot : state_.slots) list.emplace_back(slot.generation & ~Slot::dead);
    return list;
  }

  Json timers() const {
    Json list = Json::array();
    for (const Timer& timer : state_.world.timers()) {
      Json& entry = list.emplace_back(Json{{"ticks", timer.remaining}, {"event", encode_string(timer.name)}});
      if (timer.target) entry["target"] = timer.target.bits();
      for (const Value& argument : timer.arguments) {
        const auto name = [&] { return concat("an argument of the timer '", timer.name, "'"); };
        entry["arguments"].push_back(encoder_.object(type_of<Value>(), &argument, name));
      }
    }
    return list;
  }

  Json entity(EntityId id, const std::vector<std::pair<std::string, const ComponentStore*>>& stores) {
    const Slot& slot = state_.slots[id.slot()];
    Json entry(Json::value_t::object);
    entry.emplace("id", id.bits());
    entry.emplace("number", std::uint64_t{slot.number});
    if (slot.space != 0) entry.emplace("space", encode_string(state_.spaces.at(slot.space).name));
    const EntityTable& entities = state_.entities;
    for (auto child = entities.links(id.slot()).first; child != no_slot; child = entities.links(child).next) {
      entry["children"].push_back(entities.id_at(child).bits());
    }
    const auto kept = kept_.components.find(id);
    Json& components = entry["components"] = kept != kept_.components.end() ? kept->second : Json::object();
    for (const auto& [name, store] : stores) {
      if ((slot.stores & store->mask) == 0 || !store->has(id.slot())) continue;
      const auto path = [&] { return entities.path(id.slot()) + state_.stores.name_of(*store); };
      components[name] = store->script_name.empty() ? encoder_.object(store->type(), store->get(id.slot()), path)
                                                    : scripts_->component(*store, id);
    }
    return entry;
  }

  void add_entities() {
    std::vector<std::pair<std::string, const ComponentStore*>> stores;
    for (const auto& store : state_.stores.all) {
      if (reloading_ && store->script_type >= 0) stores.emplace_back(store->script_name, store.get());
    }
    std::ranges::sort(stores);
    if (!reloading_) {
      for (const auto* store : state_.stores.in_canonical_order())
        stores.emplace_back(state_.stores.name_of(*store), store);
    }
    text_ += "\n  \"entities\": [";
    for (std::uint32_t slot = 0; slot < state_.slots.size(); ++slot) {
      if (const EntityId id = state_.entities.id_at(slot)) add_line("", entity(id, stores));
    }
    end_lines(']');
  }

  void add_cpp_state() {
    for (const auto& [name, described] : state_.schema.all()) {
      if (described.version > 1) rest_["types"][name] = {{"version", described.version}};
    }
    for (const Object* singleton : state_.singletons.in_canonical_order()) {
      const std::string name = state_.schema.name_of(singleton->type());
      rest_["singletons"][name] = encoder_.object(singleton->type(), singleton->get(), [&] { return name; });
    }
    for (const auto& [name, part, owner] : state_.parts) {
      try {
        if (!is_utf8(name)) throw Error("its name is not UTF-8");
        if (!name.empty()) rest_["parts"][name] = encoder_.value(part->save());
      } catch (const Error& error) {
        throw Error(concat("cannot save the state part '", name, "': ", error.what()));
      }
    }
  }

  State& state_;
  bool reloading_;
  const Kept& kept_;
  Encoder encoder_;
  Json rest_;
  std::unique_ptr<ScriptSaver> scripts_;
  std::string text_;
};

}  // namespace

std::string write_save(State& state, bool reloading) {
  state.require_sound(reloading ? "reload" : "save");
  const Busy busy(state);
  return SaveWriter(state, reloading).write();
}

}  // namespace detail

std::string save(const World& world) { return detail::write_save(detail::state_of(world), false); }

void save_file(const World& world, const std::string& path) { detail::replace_file(path, save(world)); }

void set_game_version(World& world, int version, std::function<void(World&, int)> migrate) {
  if (version < 1) throw std::invalid_argument("a game's version is 1 or more");
  detail::SaveState& saves = detail::saves_of(detail::state_of(world));
  saves.game_version = version;
  saves.migrate = std::move(migrate);
}

}  // namespace belay
