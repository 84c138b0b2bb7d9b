#include "script/walk.hpp"

#include "base/text.hpp"
#include "script/arguments.hpp"
#include "script/calls.hpp"
#include "script/components.hpp"
#include "script/handles.hpp"
#include "script/jobs.hpp"
#include "script/traceback.hpp"
#include "script/values.hpp"
#include "world/checksum.hpp"
#include "world/value_kinds.hpp"

namespace belay::detail {
namespace {

/// Breadth first. Objects are numbered as they are met, so two graphs give the same values if they have the same shape.
/// Libraries show only what scripts have changed, so that a checksum outlasts additions to them.
class Walk {
 public:
  Walk(Machine& machine, Visitor& visitor)
      : machine_(machine),
        lua_(machine.main),
        visitor_(visitor),
        names_(visitor.wants_names()),
        numbers_(machine.heap.extent() / Heap::smallest_object) {
    lua_createtable(lua_, static_cast<int>(machine.heap.objects()), 0);
    queue_ = lua_gettop(lua_);
    lua_newtable(lua_);
    scratch_ = lua_gettop(lua_);
    for (const auto& [address, name] : machine.builtin_names) {
      if (machine.heap.holds(address)) number_at(address) = library_bit | static_cast<std::uint32_t>(hash_bytes(name));
    }
  }

  void run() {
    add_components();
    for (const Library& library : machine_.libraries) {
      if (library.name == "belay.store") show_library(library);
    }
    drain();
    for (const Library& library : machine_.libraries) {
      if (library.name != "belay.store") show_library(library);
    }
    add_handlers();
    add_tasks();
    drain();
  }

 private:
  static constexpr std::uint32_t library_bit = 1U << 31U;
  static constexpr int most_frames = 1000;

  /// A value's type and bits.
  using Digest = std::array<std::uint64_t, 2>;

  std::uint32_t& number_at(const void* address) { return numbers_[Heap::offset_of(address) / Heap::smallest_object]; }

  std::string space_name(LuaHandle handle) const {
    const Space* space = machine_.state.spaces.all.try_get(handle.key<SpaceKey>());
    return space != nullptr ? concat("space ", space->name) : "a removed space";
  }

  std::string builtin_name(int index) const {
    const auto found = machine_.builtin_names.find(lua_topointer(lua_, index));
    return found != machine_.builtin_names.end() ? found->second : "a C function";
  }

  std::uint64_t hash_string(int index) {
    const std::string_view text = text_at(lua_, index);
    if (text.size() < 1024) return hash_bytes(text);
    const auto [known, is_new] = long_strings_.try_emplace(text.data());
    return is_new ? known->second = hash_bytes(text) : known->second;
  }

  std::uint64_t hash_handle(LuaHandle handle) const {
    if (handle.tag() == LuaHandle::entity) return handle.bits;
    if (handle.tag() == LuaHandle::job) return find_job(machine_, handle.key<JobKey>()) != nullptr ? 1 : 0;
    if (is_view(machine_, handle)) return hash_bytes(machine_.kinds[handle.tag()].path, handle.id().bits());
    if (handle.tag() != LuaHandle::space) return 0;
    const Space* space = machine_.state.spaces.all.try_get(handle.key<SpaceKey>());
    return space != nullptr ? hash_bytes(space->name) : 0;
  }

  // Returns false for an object that has no number yet.
  bool digest(int index, Digest& result) {
    const int type = lua_type(lua_, index);
    result = {static_cast<std::uint64_t>(type), 0};
    switch (type) {
      case LUA_TNUMBER:
        if (lua_isinteger(lua_, index) != 0) {
          result = {LUA_NUMTYPES, static_cast<std::uint64_t>(lua_tointeger(lua_, index))};
        } else {
          result[1] = canonical_bits(lua_tonumber(lua_, index));
        }
        return true;
      case LUA_TSTRING: result[1] = hash_string(index); return true;
      case LUA_TBOOLEAN: result[1] = static_cast<std::uint64_t>(lua_toboolean(lua_, index)); return true;
      case LUA_TLIGHTUSERDATA: result[1] = hash_handle({lua_, index}); return true;
      case LUA_TNIL:
      case LUA_TUSERDATA: return true;
      default: break;
    }
    const void* address = lua_topointer(lua_, index);
    result[1] = machine_.heap.holds(address) ? number_at(address) : hash_bytes(builtin_name(index));
    return result[1] != 0;
  }

  void enqueue(int index, std::string path) {
    number_at(lua_topointer(lua_, index)) = ++count_;
    lua_pushvalue(lua_, index);
    lua_rawseti(lua_, queue_, count_);
    if (names_) paths_.push_back(short_path(std::move(path)));
  }

  // What a value with a digest is called, if it is no plain data.
  std::string describe(int index) {
    if (is_handle(lua_, index, LuaHandle::space)) return space_name({lua_, index});
    if (const LuaHandle handle(lua_, index); lua_islightuserdata(lua_, index)) {
      return concat(value_text(machine_, lua_, index), " ",
                    handle.tag() == LuaHandle::job ? hash_handle(handle) : handle.id().bits());
    }
    if (lua_isuserdata(lua_, index) != 0) return "a userdata";
    const void* address = lua_topointer(lua_, index);
    if (!machine_.heap.holds(address) || (number_at(address) & library_bit) != 0) return builtin_name(index);
    return concat("the ", luaL_typename(lua_, index), " at ", paths_[number_at(address) - 1]);
  }

  // Shows the value on top, and pops it. `path()` is called only if names are wanted.
  template <class Path>
  void show(Path path) {
    Digest value;
    const bool is_new = !digest(-1, value);
    if (!names_) {
      if (is_new) enqueue(-1, {});
      visitor_.string({reinterpret_cast<const char*>(value.data()), sizeof value});
    } else if (const std::string name = path(); is_new) {
      visitor_.field(name, Value::opaque(value_text(machine_, lua_, -1)));
      enqueue(-1, name);
    } else {
      visitor_.field(name, plain_or_described(-1));
    }
    lua_pop(lua_, 1);
  }

  Value plain_or_described(int index) {
    const bool plain = lua_topointer(lua_, index) == nullptr || lua_isstring(lua_, index) != 0 ||
                       is_handle(lua_, index, LuaHandle::entity);
    return plain ? read_value(machine_, lua_, index, Reading::lenient, "") : Value::opaque(describe(index));
  }

  // Whether the entry on top is as it was before main.lua ran.
  bool is_pristine(int pristine) {
    if (pristine == 0) return false;
    lua_pushvalue(lua_, -2);
    lua_rawget(lua_, pristine);
    const bool same = lua_rawequal(lua_, -1, -2) != 0;
    lua_pop(lua_, 1);
    return same;
  }

  // Entries that hold no new object add up in any order. Only the rest need sorting.
  void hash_entries(int table, int pristine) {
    std::uint64_t sum = 0;
    std::array<Digest, 2> entry;
    unsorted_.clear();
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) {
      if (is_pristine(pristine)) continue;
      if (digest(-1, entry[1]) && digest(-2, entry[0])) {
        sum += hash_bytes({reinterpret_cast<const char*>(entry.data()), sizeof entry});
        continue;
      }
      const int place = static_cast<int>(unsorted_.size()) + 1;
      unsorted_.emplace_back(machine_, lua_, -2).place = place;
      lua_pushvalue(lua_, -2);
      lua_rawseti(lua_, scratch_, place);
    }
    if (sum != 0 || pristine == 0) visitor_.integer(static_cast<std::int64_t>(sum));
    std::sort(unsorted_.begin(), unsorted_.end());
    for (const TableKey& key : unsorted_) {
      lua_rawgeti(lua_, scratch_, key.place);
      lua_pushvalue(lua_, -1);
      lua_rawget(lua_, table);
      show(no_path);
      show(no_path);
    }
  }

  void name_entries(int table, int pristine, const std::string& path) {
    int object_keys = 0;
    each_entry_in_order(machine_, lua_, table, [&] {
      if (is_pristine(pristine)) return;
      if (Digest key; !digest(-2, key)) {
        lua_pushvalue(lua_, -2);
        show([&] { return concat(path, ", key ", ++object_keys); });
      }
      const std::string step = path_step(plain_or_described(-2));
      show([&] { return path == "_G" && step[0] == '.' ? "global " + step.substr(1) : path + step; });
    });
  }

  void show_table(int table, int pristine, const std::string& path) {
    names_ ? name_entries(table, pristine, path) : hash_entries(table, pristine);
    if (lua_getmetatable(lua_, table) != 0) show([&] { return path + ", metatable"; });
  }

  void show_library(const Library& library) {
    push_ref(lua_, library.table);
    push_ref(lua_, library.pristine);
    const int pristine = lua_gettop(lua_);
    show_table(pristine - 1, pristine, library.name);
    std::int64_t removed = 0;
    each_entry(lua_, pristine, [&] {
      lua_copy(lua_, -2, -1);
      removed += lua_rawget(lua_, pristine - 1) == LUA_TNIL ? 1 : 0;
    });
    if (removed != 0) visitor_.field(library.name + ", removed fields", removed);
    lua_pop(lua_, 2);
  }

  void show_function(int function, const std::string& path) {
    lua_Debug info;
    lua_pushvalue(lua_, function);
    lua_getinfo(lua_, ">S", &info);
    const std::string code = names_ ? concat(file_of(info), ":", info.linedefined) : std::string();
    if (names_) {
      visitor_.field(path + ", code", Value::opaque(code));
    } else {
      visitor_.integer(static_cast<std::int64_t>(hash_bytes(file_of(info), static_cast<unsigned>(info.linedefined))));
    }
    for (int i = 1; const char* name = lua_getupvalue(lua_, function, i); ++i) {
      show([&] {
        return info.linedefined < 0 ? concat(path, ", upvalue ", i)
                                    : concat("upvalue '", name, "' of the function at ", code);
      });
    }
  }

  void show_thread(lua_State* thread, const std::string& path) {
    if (thread == machine_.main) return;
    lua_checkstack(thread, 2);
    const auto show_moved = [&](auto step) {
      lua_xmove(thread, lua_, 1);
      show([&] { return path + step(); });
    };
    const int status = lua_status(thread);
    lua_pushinteger(lua_, status == LUA_OK ? -lua_gettop(thread) : status);
    show([&] { return path + ", status"; });
    if (status == LUA_OK && lua_gettop(thread) > 0) {
      lua_pushvalue(thread, 1);
      show_moved([] { return ", function"; });
    }
    lua_Debug frame;
    for (int level = 0; status == LUA_YIELD && level < most_frames && lua_getstack(thread, level, &frame) != 0;
         ++level) {
      lua_getinfo(thread, "fl", &frame);
      show_moved([&] { return concat(", function ", level); });
      lua_pushinteger(lua_, frame.currentline);
      show([&] { return concat(path, ", line in function ", level); });
      for (const int step : {1, -1}) {
        for (int i = step; const char* name = lua_getlocal(thread, &frame, i); i += step) {
          show_moved([&] { return concat(", local '", name, "'"); });
        }
      }
    }
  }

  void drain() {
    while (done_ < count_) {
      const int type = lua_rawgeti(lua_, queue_, ++done_);
      const int object = lua_gettop(lua_);
      const std::string path = names_ ? paths_[done_ - 1] : std::string();
      if (type == LUA_TTABLE) show_table(object, 0, path);
      if (type == LUA_TFUNCTION) show_function(object, path);
      if (type == LUA_TTHREAD) show_thread(lua_tothread(lua_, object), path);
      lua_pop(lua_, 1);
    }
  }

  void add_components() {
    const auto add = [&](auto path) {
      enqueue(-1, names_ ? path() : std::string());
      lua_pop(lua_, 1);
    };
    for (const LuaComponent& type : machine_.components) {
      type.store->each([&](std::uint32_t slot, const void* /*proxy*/) {
        push_instance(lua_, type, machine_.state.entities.id_at(slot));
        add([&] { return machine_.state.entities.path(slot) + type.name; });
      });
    }
    for (const LuaComponent& type : machine_.components) {
      push_ref(lua_, type.methods);
      add([&] { return type.name; });
      push_ref(lua_, type.locked);
      number_at(lua_topointer(lua_, -1)) = library_bit;
      lua_pop(lua_, 1);
    }
  }

  void add_handlers() {
    push_ref(lua_, machine_.refs.handlers);
    each_entry_in_order(machine_, lua_, -1, [&] {
      const int list = lua_gettop(lua_);
      int shown = 0;
      for (int i = 1; lua_rawgeti(lua_, list, i) != LUA_TNIL; ++i, lua_pop(lua_, 1)) {
        const auto key = LuaHandle(lua_, -1).key<JobKey>();
        const Job* job = find_job(machine_, key);
        if (job == nullptr) continue;
        std::string path = concat("handler ", ++shown, " of '", text_at(lua_, list - 1), "'");
        visitor_.field(path + ", owner", job->owner);
        push_job(machine_, lua_, key);
        show([&] { return path; });
      }
    });
    lua_pop(lua_, 1);
  }

  // By owner before age, because a load begins the tasks of components again, in the order of their slots.
  void add_tasks() {
    std::vector<std::tuple<EntityId, int, std::uint64_t, JobKey>> tasks;
    machine_.counters.jobs.each([&](JobKey key, const Job& job) {
      if (job.task && find_job(machine_, key) != nullptr) tasks.emplace_back(job.owner, job.component, job.order, key);
    });
    std::ranges::sort(tasks);
    for (const auto& [owner, component, order, key] : tasks) {
      push_job(machine_, lua_, key);
      show([&] {
        const std::string lead = owner ? machine_.state.entities.path(owner.slot()) : "";
        if (component >= 0) return concat(lead, machine_.components[static_cast<std::size_t>(component)].name, ":run");
        return concat(lead, "the task at ", place_of_task(machine_, lua_, key));
      });
    }
  }

  static std::string no_path() { return {}; }

  Machine& machine_;
  lua_State* lua_;
  Visitor& visitor_;
  bool names_;
  int queue_ = 0;
  int scratch_ = 0;
  std::uint32_t count_ = 0;
  std::uint32_t done_ = 0;
  std::vector<std::uint32_t> numbers_;  // by address
  std::vector<std::string> paths_;      // by number - 1
  std::vector<TableKey> unsorted_;
  std::unordered_map<const char*, std::uint64_t> long_strings_;
};

}  // namespace

void walk(Machine& machine, Visitor& visitor) { Walk(machine, visitor).run(); }

}  // namespace belay::detail
