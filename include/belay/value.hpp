#pragma once

#include <belay/entity.hpp>

#include <compare>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace belay {

/// Plain data, as it passes between C++ and Lua: event arguments, effect payloads, components reached by name.
/// A copy shares nothing. The as_ functions throw Error for another kind.
class Value {
 public:
  /// `opaque` stands for something that is not plain data, such as a function in a Lua component that was read.
  enum class Kind : std::uint8_t { nil, integer, number, string, boolean, entity, table, opaque };
  struct Entry;

  Value();
  Value(bool value);
  template <std::integral T>
  Value(T value) : Value(Kind::integer, static_cast<std::uint64_t>(value)) {}
  Value(double value);
  Value(std::string value);
  Value(std::string_view value);
  Value(const char* value);
  Value(EntityId value);
  Value(Entity value);
  Value(const void*) = delete;
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  /// Of two entries with one key, the later counts. Nil values are left out.
  /// Throws Error for a key that is nil, NaN or a table.
  static Value table(std::vector<Entry> entries);
  static Value table();
  /// A table with the keys 1, 2, 3...
  static Value list(std::vector<Value> items);
  static Value opaque(std::string description);

  Kind kind() const { return kind_; }
  bool is_nil() const { return kind_ == Kind::nil; }

  bool as_bool() const;
  /// Also takes a number that is whole.
  std::int64_t as_integer() const;
  /// Also takes an integer.
  double as_number() const;
  const std::string& as_string() const;
  EntityId as_entity() const;

  /// A table's entries, ordered by key: numbers, strings, false, true, entities.
  std::span<const Entry> entries() const;
  /// Nil if this is no table or lacks the key.
  const Value& operator[](const Value& key) const;
  /// Sets a table's entry; a nil value erases it.
  void set(Value key, Value value);

  /// Text for people, close to Lua's syntax.
  std::string to_string() const;

  /// Equal values have the same kind: 2 differs from 2.0, and NaN equals NaN.
  bool operator==(const Value& other) const;

 private:
  Value(Kind kind, std::uint64_t bits);
  void expect(Kind kind) const;

  Kind kind_ = Kind::nil;
  std::uint64_t bits_ = 0;
  std::string text_;
  std::vector<Entry> entries_;
};

struct Value::Entry {
  Value key;
  Value value;
  bool operator==(const Entry&) const = default;
};

}  // namespace belay
