#pragma once

#include <map>

#include "save/document.hpp"
#include "world/state.hpp"

// Values to JSON text. What JSON lacks is an object with a key that starts with `$`.
// The text is written directly, because building a tree of it first doubles the time of a save.
namespace belay::detail {

bool is_utf8(std::string_view text);
/// Whether a table's key can be that of a JSON object.
inline bool is_plain_key(std::string_view key) { return !key.starts_with('$') && is_utf8(key); }
Json marked(const char* marker, Json value);
Json encode_string(std::string_view text);
Json encode_random(const Random& random);

void put_json_string(std::string& out, std::string_view text);
void put_json_integer(std::string& out, std::int64_t number);
void put_json_number(std::string& out, double number);
/// Begins a member of an object. The key must be UTF-8.
void put_json_key(std::string& out, std::string_view key);
/// Ends an object or array, each of whose members has been followed by a comma.
inline void put_json_end(std::string& out, char bracket) {
  out.back() == ',' ? static_cast<void>(out.back() = bracket) : out.push_back(bracket);
}

/// The text of each member of a save's objects, such as "tables".
using Sections = std::map<std::string, std::map<std::string, std::string>>;

class Encoder {
 public:
  /// For a prefab, `names` has those of the entities that it may refer to.
  explicit Encoder(const State& state, const std::map<EntityId, std::string>* names = nullptr)
      : state_(state), names_(names) {}

  bool for_prefab() const { return names_ != nullptr; }
  // These throw Error, with the cause alone.
  void put_entity(std::string& out, EntityId id) const;
  void put_value(std::string& out, const Value& value, int depth = 0) const;
  /// Errors name a path that starts at `name()`.
  template <class Name>
  void put_object(std::string& out, const Type& type, const void* object, Name name) const {
    std::string failed_at;
    try {
      put(out, type, object, 0, failed_at);
    } catch (const Error& error) {
      throw Error("cannot save " + name() + failed_at + ": " + error.what());
    }
  }

 private:
  void put(std::string& out, const Type& type, const void* object, int depth, std::string& failed_at) const;

  const State& state_;
  const std::map<EntityId, std::string>* names_;
};

}  // namespace belay::detail
