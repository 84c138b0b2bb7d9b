#pragma once

#include <belay/detail/type.hpp>

#include <cstring>
#include <new>
#include <utility>

// Making, copying and destroying values through their Type.
namespace belay::detail {

/// A memcpy that makes no call for the sizes that most components have.
inline void copy_bytes(void* to, const void* from, std::size_t size) {
  const auto both_ends = [&](std::size_t piece) {
    std::memcpy(to, from, piece);
    std::memcpy(static_cast<std::byte*>(to) + size - piece, static_cast<const std::byte*>(from) + size - piece, piece);
  };
  if (size - 8 <= 8) {
    both_ends(8);
  } else if (size - 16 <= 16) {
    both_ends(16);
  } else if (size - 4 <= 4) {
    both_ends(4);
  } else {
    std::memcpy(to, from, size);
  }
}

inline void copy_construct(const Type& type, void* at, const void* from) {
  type.trivial ? copy_bytes(at, from, type.size) : type.copy(at, from);
}
inline void copy_assign(const Type& type, void* to, const void* from) {
  type.trivial ? copy_bytes(to, from, type.size) : type.copy_assign(to, from);
}
inline void move_assign(const Type& type, void* to, void* from) {
  type.trivial ? copy_bytes(to, from, type.size) : type.move_assign(to, from);
}

/// Owns one value of any type, or nothing. The value stays where it is when the Object moves or is assigned to.
class Object {
 public:
  Object() = default;
  /// Copies `from`, or makes the default value if that is null. Throws Error if the type has none.
  explicit Object(const Type& type, const void* from = nullptr);
  Object(const Object& other) { *this = other; }
  Object(Object&& other) noexcept : type_(other.type_), value_(std::exchange(other.value_, nullptr)) {}
  Object& operator=(const Object& other);
  Object& operator=(Object&& other) noexcept {
    std::swap(type_, other.type_);
    std::swap(value_, other.value_);
    return *this;
  }
  ~Object();

  void* get() const { return value_; }
  const Type& type() const { return *type_; }
  explicit operator bool() const { return value_ != nullptr; }

 private:
  const Type* type_ = nullptr;
  void* value_ = nullptr;
};

}  // namespace belay::detail
