#pragma once

#include <map>

#include "save/document.hpp"
#include "world/state.hpp"

// Values to JSON. What JSON lacks is an object with a key that starts with `$`.
namespace belay::detail {

bool is_utf8(std::string_view text);
/// Whether a table's key can be that of a JSON object.
inline bool is_plain_key(std::string_view key) { return !key.starts_with('$') && is_utf8(key); }
Json marked(const char* marker, Json value);
Json encode_string(std::string_view text);
Json encode_number(double number);
Json encode_random(const Random& random);

class Encoder {
 public:
  /// For a prefab, `names` has those of the entities that it may refer to.
  explicit Encoder(const State& state, const std::map<EntityId, std::string>* names = nullptr)
      : state_(state), names_(names) {}

  bool for_prefab() const { return names_ != nullptr; }
  // These throw Error, with the cause alone.
  Json entity(EntityId id) const;
  Json value(const Value& value, int depth = 0) const;
  /// Errors name a path that starts at `name()`.
  Json object(const Type& type, const void* object, const std::function<std::string()>& name) const;

 private:
  Json encode(const Type& type, const void* object, int depth, std::string& failed_at) const;

  const State& state_;
  const std::map<EntityId, std::string>* names_;
};

}  // namespace belay::detail
