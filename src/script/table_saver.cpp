#include "script/table_saver.hpp"

#include <numeric>

#include "base/text.hpp"
#include "script/arguments.hpp"
#include "script/components.hpp"
#include "script/handles.hpp"
#include "script/values.hpp"
#include "world/value_kinds.hpp"

namespace belay::detail {
namespace {

constexpr int deepest_in_place = 24;
constexpr std::size_t most_prefab_tables = 1'000'000;

// For the key below the top.
bool is_left_out(lua_State* lua, bool in_instance) {
  if (lua_type(lua, -2) != LUA_TSTRING) return false;
  return text_at(lua, -2).starts_with('_') || (in_instance && is_given_field(text_at(lua, -2)));
}

Json encode_names(const std::vector<std::string>& names) {
  Json list = Json::array();
  for (const std::string& name : names) list.push_back(encode_string(name));
  return list;
}

}  // namespace

TableSaver::TableSaver(Machine& machine, Heap::Copy& aside, const Encoder& encoder, const Json& taken_tables)
    : machine_(machine),
      lua_(machine.main),
      observation_(machine, aside),
      encoder_(encoder),
      taken_tables_(taken_tables) {
  lua_newtable(lua_);
  shared_ = lua_gettop(lua_);
  if (!encoder.for_prefab()) count_uses();
}

std::uint32_t& TableSaver::uses_of(int table) {
  return uses_[Heap::offset_of(lua_topointer(lua_, table)) / Heap::smallest_object];
}

void TableSaver::count_uses() {
  uses_.resize(machine_.heap.extent() / Heap::smallest_object);
  lua_newtable(lua_);
  const int open = lua_gettop(lua_);
  lua_Integer count = 0;
  const auto note = [&](int index) {
    if (!lua_istable(lua_, index)) return;
    lua_pushvalue(lua_, index);
    unwrap_read_only(lua_, -1);
    const bool is_new = uses_of(-1)++ == 0 && !is_unique(machine_, lua_, lua_gettop(lua_));
    is_new ? lua_rawseti(lua_, open, ++count) : lua_pop(lua_, 1);
  };
  const auto scan_top = [&](bool is_instance) {
    each_entry(lua_, -1, [&] {
      if (is_left_out(lua_, is_instance)) return;
      note(-2);
      note(-1);
    });
    lua_pop(lua_, 1);
  };
  for (const LuaComponent& type : machine_.components) {
    type.store->each([&](std::uint32_t slot, const void* /*proxy*/) {
      push_instance(lua_, type, machine_.state.entities.id_at(slot));
      scan_top(true);
    });
  }
  for (push_ref(lua_, machine_.refs.store); scan_top(false), count > 0;) lua_rawgeti(lua_, open, count--);
  lua_pop(lua_, 1);
}

std::string TableSaver::path_to(const Step* at) {
  if (at == nullptr) return root_();
  const bool plain = !lua_istable(lua_, at->key);
  return path_to(at->outer) +
         (plain ? path_step(read_value(machine_, lua_, at->key, Reading::lenient, "")) : "[a table]");
}

void TableSaver::fail(const Step* at, std::string_view cause) {
  throw Error(concat("cannot save ", path_to(at), ": ", cause));
}

Json TableSaver::value(int index, const Step* at, int depth) {
  const int type = lua_type(lua_, index);
  switch (type) {
    case LUA_TBOOLEAN: return lua_toboolean(lua_, index) != 0;
    case LUA_TNUMBER:
      return lua_isinteger(lua_, index) != 0 ? Json(lua_tointeger(lua_, index))
                                             : encode_number(lua_tonumber(lua_, index));
    case LUA_TSTRING: return encode_string(text_at(lua_, index));
    case LUA_TTABLE: return table(index, at, depth);
    default: break;
  }
  if (type == LUA_TLIGHTUSERDATA && !is_handle(lua_, index, LuaHandle::job)) return handle({lua_, index}, at);
  const Step* named = at;
  while (named != nullptr && lua_type(lua_, named->key) != LUA_TSTRING) named = named->outer;
  const std::string_view kind = type == LUA_TFUNCTION   ? "functions"
                                : type == LUA_TTHREAD   ? "coroutines"
                                : type == LUA_TUSERDATA ? "userdata"
                                                        : "tasks and handlers";
  fail(at, concat(kind, " are not saved; ",
                  named != nullptr ? concat("name it _", text_at(lua_, named->key))
                                   : "keep it under a name that starts with _",
                  " and rebuild it in loaded()"));
}

Json TableSaver::handle(LuaHandle handle, const Step* at) {
  if (handle.tag() == LuaHandle::entity) {
    try {
      return encoder_.entity(handle.id());
    } catch (const Error& error) {
      fail(at, error.what());
    }
  }
  if (encoder_.for_prefab()) fail(at, "a prefab holds no spaces or views; keep a name or the entity");
  if (is_view(machine_, handle)) return {{"$view", machine_.kinds[handle.tag()].path}, {"of", handle.id().bits()}};
  if (handle.tag() != LuaHandle::space) fail(at, "userdata are not saved");
  if (const Space* space = machine_.state.spaces.all.try_get(handle.key<SpaceKey>())) {
    return marked("$space", encode_string(space->name));
  }
  return marked("$removed_space", removed_spaces_.try_emplace(handle.bits, removed_spaces_.size()).first->second);
}

// For a table that exists apart from the save.
std::optional<Json> TableSaver::by_name(int table, const Step* at) {
  push_ref(lua_, machine_.refs.class_names);
  lua_pushvalue(lua_, table);
  const int name = lua_rawget(lua_, -2);
  if (name == LUA_TSTRING) return marked("$registered", encode_string(text_at(lua_, -1)));
  // It stands in for a reference to a type that is gone, and holds that reference's text.
  if (name == LUA_TTABLE && lua_rawgeti(lua_, -1, 1) == LUA_TSTRING) return Json::parse(text_at(lua_, -1));
  const LuaComponent* type = instance_type(machine_, lua_, table);
  const auto library = machine_.builtin_names.find(lua_topointer(lua_, table));
  if (type == nullptr && library == machine_.builtin_names.end()) return std::nullopt;
  if (encoder_.for_prefab()) fail(at, "a prefab holds no components or libraries as values; keep the entity instead");
  if (type == nullptr) {
    if (library->second != "belay.store") fail(at, concat("the table ", library->second, " is not saved"));
    return marked("$store", true);
  }
  if (has_stopped(lua_, table)) return std::nullopt;
  get_field(lua_, table, "entity");
  return Json{{"$component", type->name}, {"of", LuaHandle(lua_, -1).id().bits()}};
}

Json TableSaver::table(int index, const Step* at, int depth) {
  const int top = lua_gettop(lua_);
  reserve_stack(lua_, LUA_MINSTACK);
  lua_pushvalue(lua_, index);
  const int table = top + 1;
  unwrap_read_only(lua_, table);
  std::optional<Json> result = by_name(table, at);
  lua_settop(lua_, table);
  if (!result && encoder_.for_prefab() && (depth > deepest_in_place || ++written_ > most_prefab_tables)) {
    fail(at, "a prefab holds no table that contains itself, or lies this deep");
  }
  if (!result && (encoder_.for_prefab() || (uses_of(table) == 1 && depth <= deepest_in_place))) {
    result = contents(table, at, depth + 1, false);
  } else if (!result) {
    const auto [key, is_new] = shared_keys_.try_emplace(lua_topointer(lua_, table));
    while (is_new && (key->second.empty() || taken_tables_.contains(key->second))) key->second = concat(++last_key_);
    if (is_new) {
      shared_paths_.push_back(short_path(path_to(at)));
      lua_rawseti(lua_, shared_, static_cast<lua_Integer>(shared_keys_.size()));
    }
    result = marked("$table", key->second);
  }
  lua_settop(lua_, top);
  return std::move(*result);
}

// Null without a metatable.
Json TableSaver::class_of(int table, const Step* at) {
  if (lua_getmetatable(lua_, table) == 0) return nullptr;
  push_ref(lua_, machine_.refs.class_names);
  lua_insert(lua_, -2);
  if (lua_rawget(lua_, -2) != LUA_TSTRING) {
    fail(at, "its metatable is not registered; call belay.register(\"Name\", metatable) as the scripts load");
  }
  Json name = encode_string(text_at(lua_, -1));
  lua_pop(lua_, 2);
  return name;
}

Json TableSaver::contents(int table, const Step* at, int depth, bool is_instance) {
  (is_instance ? instance_serials_ : table_serials_).push_back(serial_of(machine_, lua_, table));
  if (has_stopped(lua_, table)) return marked("$stopped", instance_type(machine_, lua_, table)->name);
  lua_Integer count = 0;
  lua_Integer highest = 0;
  bool named = true;
  bool listed = true;
  bool flat = true;
  each_entry(lua_, table, [&] {
    if (is_left_out(lua_, is_instance)) return;
    ++count;
    named = named && lua_type(lua_, -2) == LUA_TSTRING && is_plain_key(text_at(lua_, -2));
    listed = listed && lua_isinteger(lua_, -2) != 0 && lua_tointeger(lua_, -2) > 0;
    if (listed) highest = std::max(highest, lua_tointeger(lua_, -2));
    flat = flat && !lua_istable(lua_, -1) && !is_handle(lua_, -1, LuaHandle::space);
  });
  listed = listed && highest == count;

  Json result(named ? Json::value_t::object : Json::value_t::array);
  const auto add = [&] {
    if (is_left_out(lua_, is_instance)) return;
    const Step step{lua_gettop(lua_) - 1, at};
    Json key = named || listed ? Json() : value(step.key, &step, depth);
    Json item = value(step.key + 1, &step, depth);
    if (named) {
      result.emplace(text_at(lua_, step.key), std::move(item));
    } else if (listed) {
      result.push_back(std::move(item));
    } else if (!key.is_null()) {
      result.push_back(Json::array());
      result.back().push_back(std::move(key));
      result.back().push_back(std::move(item));
    }
  };
  // The loader meets inner tables in this order, which the record of their creation relies on.
  named&& flat ? each_entry(lua_, table, add) : each_entry_in_order(machine_, lua_, table, add);

  Json name = is_instance ? Json() : class_of(table, at);
  if (!named && (!listed || is_instance || !name.is_null()))
    result = marked(listed ? "$list" : "$pairs", std::move(result));
  if (!name.is_null()) result["$class"] = std::move(name);
  return result;
}

Json TableSaver::component(const ComponentStore& store, EntityId entity) {
  root_ = [&store, entity, this] { return machine_.state.entities.path(entity.slot()) + store.script_name; };
  push_instance(lua_, type_in(machine_, store), entity);
  Json fields = contents(lua_gettop(lua_), nullptr, 0, true);
  lua_pop(lua_, 1);
  return fields;
}

// For each table in the order written, its rank by age. That is the order in which pairs visits them as keys.
Json TableSaver::creation_order() {
  std::vector<std::uint64_t>& serials = instance_serials_;
  serials.insert(serials.end(), table_serials_.begin(), table_serials_.end());
  if (std::ranges::is_sorted(serials)) return Json::array();
  std::vector<std::size_t> by_age(serials.size());
  std::iota(by_age.begin(), by_age.end(), 0);
  std::ranges::sort(by_age, {}, [&](std::size_t i) { return serials[i]; });
  Json::array_t ranks(serials.size());
  for (std::size_t rank = 0; rank < by_age.size(); ++rank) ranks[by_age[rank]] = rank;
  return ranks;
}

void TableSaver::finish(Json& save) {
  Json& scripts = save["scripts"] = marked("version", machine_.version);
  root_ = [] { return "belay.store"; };
  push_ref(lua_, machine_.refs.store);
  scripts["store"] = contents(lua_gettop(lua_), nullptr, 0, false);
  for (lua_Integer i = 1; lua_rawgeti(lua_, shared_, i) != LUA_TNIL; ++i, shared_paths_.pop_front(), lua_pop(lua_, 1)) {
    root_ = [this] { return shared_paths_.front(); };
    Json table = contents(lua_gettop(lua_), nullptr, 0, false);
    save["tables"][shared_keys_[lua_topointer(lua_, -1)]] = std::move(table);
  }
  scripts["ages"] = creation_order();
  scripts["numbered"] = machine_.counters.numbered_objects;

  const MainRun& main = machine_.main_run;
  scripts["main"] = {{"random", encode_random(main.random)},
                     {"entities", Json::array()},
                     {"spaces", encode_names(main.spaces)},
                     {"store", encode_names(main.store_keys)}};
  for (const EntityId id : main.entities) scripts["main"]["entities"].push_back(id.bits());
  for (const LuaComponent& type : machine_.components) {
    push_ref(lua_, type.defaults);
    save["types"][type.name] = {{"version", type.version}, {"defaults", encode_names(string_keys(lua_, -1))}};
    lua_pop(lua_, 1);
  }
}

}  // namespace belay::detail
