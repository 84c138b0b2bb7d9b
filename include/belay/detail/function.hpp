#pragma once

#include <belay/detail/type.hpp>

#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace belay::detail {

/// What a bound function is called with.
struct Call {
  World& world;
  EntityId entity;         // of the component, for a method
  void* self;              // the component or nested field, for a method
  void* const* arguments;  // one object for each parameter, which the call may move from
  void* result;            // uninitialised room for the result
};

/// A C++ function or method with its types erased, for scripts to call.
struct Function {
  static constexpr std::size_t max_parameters = 12;

  std::string name;
  std::vector<const Type*> parameters;
  const Type* result = nullptr;
  std::function<void(const Call&)> call;
};

Entity entity_of(const Call& call);

/// The type in which an argument or result is held while it crosses to or from a script.
template <class T, class Plain = std::remove_cvref_t<T>>
using Held = std::conditional_t<std::is_same_v<Plain, std::string_view> || std::is_same_v<Plain, const char*>,
                                std::string, Plain>;

template <class T>
decltype(auto) pass(void* argument) {
  auto& held = *static_cast<Held<T>*>(argument);
  if constexpr (std::is_same_v<std::remove_cvref_t<T>, const char*>) {
    return held.c_str();
  } else if constexpr (std::is_lvalue_reference_v<T>) {
    static_assert(std::is_const_v<std::remove_reference_t<T>>, "a script's argument is a copy: take it by value");
    return std::as_const(held);
  } else {
    return std::move(held);
  }
}

/// `invoke(call, arguments...)` supplies the parameters that a script does not pass.
template <class R, class... Args, class Invoke>
Function erase_function(std::string name, Invoke invoke) {
  static_assert(sizeof...(Args) <= Function::max_parameters, "a bound function takes at most 12 arguments");
  Function function{std::move(name), {&type_of<Held<Args>>()...}, nullptr, {}};
  if constexpr (!std::is_void_v<R>) function.result = &type_of<Held<R>>();
  function.call = [invoke = std::move(invoke)](const Call& call) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      if constexpr (std::is_void_v<R>) {
        invoke(call, pass<Args>(call.arguments[I])...);
      } else {
        ::new (call.result) Held<R>(invoke(call, pass<Args>(call.arguments[I])...));
      }
    }(std::index_sequence_for<Args...>());
  };
  return function;
}

template <class R, class... Args>
struct Signature {};

template <class R, class... Args>
Signature<R, Args...> signature_of_wrapper(const std::function<R(Args...)>&);
template <class R, class T, class... Args>
Signature<R, T&, Args...> signature_of(R (T::*)(Args...));
template <class R, class T, class... Args>
Signature<R, const T&, Args...> signature_of(R (T::*)(Args...) const);
template <class F>
auto signature_of(F function) -> decltype(signature_of_wrapper(std::function(function)));

template <class F, class R, class... Args>
Function make_function(std::string name, F function, Signature<R, Args...> /*deduces*/) {
  return erase_function<R, Args...>(std::move(name),
                                    [function = std::move(function)](const Call&, auto&&... arguments) -> R {
                                      return function(std::forward<decltype(arguments)>(arguments)...);
                                    });
}

template <class F, class R, class... Args>
Function make_function(std::string name, F function, Signature<R, World&, Args...> /*deduces*/) {
  return erase_function<R, Args...>(std::move(name),
                                    [function = std::move(function)](const Call& call, auto&&... arguments) -> R {
                                      return function(call.world, std::forward<decltype(arguments)>(arguments)...);
                                    });
}

template <class T, class F, class R, class Self, class... Args>
Function make_method(std::string name, F method, Signature<R, Self, Args...> /*deduces*/) {
  return erase_function<R, Args...>(
      std::move(name), [method = std::move(method)](const Call& call, auto&&... arguments) -> R {
        return std::invoke(method, *static_cast<T*>(call.self), std::forward<decltype(arguments)>(arguments)...);
      });
}

template <class T, class F, class R, class... Args>
Function make_method(std::string name, F method, Signature<R, World&, Entity, Args...> /*deduces*/) {
  return erase_function<R, Args...>(
      std::move(name), [method = std::move(method)](const Call& call, auto&&... arguments) -> R {
        return method(call.world, entity_of(call), std::forward<decltype(arguments)>(arguments)...);
      });
}

}  // namespace belay::detail
