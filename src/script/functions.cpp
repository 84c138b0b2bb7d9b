#include "script/functions.hpp"

#include "base/text.hpp"
#include "script/arguments.hpp"
#include "script/calls.hpp"
#include "script/fields.hpp"
#include "script/handles.hpp"

namespace belay::detail {
namespace {

bool is_scalar(const Type* type) {
  return type == nullptr || type->kind == Kind::float64 || type->kind == Kind::integer || type->kind == Kind::boolean ||
         type->kind == Kind::float32 || type->kind == Kind::entity_id;
}

/// Room for a result that the call constructs.
class Result {
 public:
  explicit Result(const Type& type) : type_(type), memory_(::operator new(type.size, std::align_val_t(type.align))) {}
  Result(const Result&) = delete;
  Result& operator=(const Result&) = delete;
  ~Result() {
    if (made && !type_.trivial) type_.destroy(memory_);
    ::operator delete(memory_, std::align_val_t(type_.align));
  }

  void* get() const { return memory_; }
  bool made = false;

 private:
  const Type& type_;
  void* memory_;
};

Object read_argument(Machine& machine, lua_State* lua, int index, const Type& type) {
  Object object(type);
  try {
    from_value(machine.state.world, type, object.get(), read_value(machine, lua, index, Reading::plain, "it"), "");
  } catch (const Error& error) {
    bad_argument(lua, index, error.what());
  }
  return object;
}

int call_slowly(Machine& machine, lua_State* lua, const Function& function, Call call, int first) {
  std::vector<Object> objects;
  std::array<void*, Function::max_parameters> arguments{};
  for (const Type* type : function.parameters) {
    const std::size_t i = objects.size();
    arguments[i] = objects.emplace_back(read_argument(machine, lua, first + static_cast<int>(i), *type)).get();
  }
  call.arguments = arguments.data();
  if (function.result == nullptr) {
    function.call(call);
    return 0;
  }
  Result result(*function.result);
  call.result = result.get();
  function.call(call);
  result.made = true;
  push_field(machine, lua, *function.result, result.get(), false);
  return 1;
}

[[noreturn]] void refuse_self(const Machine& machine, lua_State* lua, const Function& method, const Described& type) {
  const LuaHandle view(lua, 1);
  if (lua_islightuserdata(lua, 1) && is_view(machine, view))
    require_view(machine, view, concat("call '", method.name, "' of"));
  throw Error(concat("'", method.name, "' is a method of ", type.name, "; call it with a colon, on a view of one"));
}

template <bool is_method>
int call_function(Machine& machine, lua_State* lua) {
  const auto [function, type] = machine.functions[static_cast<std::size_t>(lua_tointeger(lua, lua_upvalueindex(1)))];
  std::array<std::uint64_t, Function::max_parameters + 1> scalars;
  std::array<void*, Function::max_parameters> arguments;
  Call call{machine.state.world, {}, nullptr, arguments.data(), &scalars.back()};
  if constexpr (is_method) {
    // The address of a full userdata reads as an entity, so it is no view.
    const LuaHandle view(lua, 1);
    const HandleKind* kind = is_view(machine, view) ? &machine.kinds[view.tag()] : nullptr;
    std::byte* component =
        kind != nullptr && kind->described == type ? find_component(machine, *kind, view.id()) : nullptr;
    if (component == nullptr) refuse_self(machine, lua, *function, *type);
    call.entity = view.id();
    call.self = component + kind->offset;
  }
  constexpr int first = is_method ? 2 : 1;
  if (!is_scalar(function->result)) return call_slowly(machine, lua, *function, call, first);
  for (std::size_t i = 0; i < function->parameters.size(); ++i) {
    arguments[i] = &scalars[i];
    if (read_scalar(lua, first + static_cast<int>(i), *function->parameters[i], arguments[i])) continue;
    return call_slowly(machine, lua, *function, call, first);
  }
  function->call(call);
  return function->result != nullptr && push_scalar(lua, *function->result, call.result) ? 1 : 0;
}

}  // namespace

void push_function(Machine& machine, lua_State* lua, const Function& function, const Described* self) {
  lua_pushinteger(lua, static_cast<lua_Integer>(machine.functions.size()));
  machine.functions.emplace_back(&function, self);
  lua_pushcclosure(lua, self != nullptr ? bound<call_function<true>> : bound<call_function<false>>, 1);
  if (self != nullptr) machine.builtin_names[lua_topointer(lua, -1)] = concat(self->name, ":", function.name);
}

}  // namespace belay::detail
