#include "save/encoder.hpp"

#include <cmath>

#include "base/text.hpp"
#include "world/fields.hpp"

namespace belay::detail {
namespace {

// A table may take three levels of JSON, and a document has a limit.
constexpr int max_value_depth = 70;

std::string hex_of(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const char c : bytes)
    hex += {digits[static_cast<std::uint8_t>(c) / 16], digits[static_cast<std::uint8_t>(c) % 16]};
  return hex;
}

}  // namespace

bool is_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return static_cast<std::uint8_t>(c) < 128; })) return true;
  // Only bad bytes make these two differ.
  const Json string(text);
  return string.dump(-1, ' ', false, Json::error_handler_t::ignore) ==
         string.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json marked(const char* marker, Json value) {
  Json object(Json::value_t::object);
  object.emplace(marker, std::move(value));
  return object;
}

Json encode_string(std::string_view text) { return is_utf8(text) ? Json(text) : marked("$bytes", hex_of(text)); }

Json encode_number(double number) {
  return std::isfinite(number) ? Json(number) : marked("$number", number_text(number));
}

// As text, because many tools that rewrite JSON keep only 53 bits of a number.
Json encode_random(const Random& random) {
  return hex_of({reinterpret_cast<const char*>(random.state().data()), sizeof(Random::State)});
}

Json Encoder::entity(EntityId id) const {
  if (!id || (for_prefab() && !state_.alive(id))) return nullptr;
  if (!for_prefab()) return marked("$entity", id.bits());
  const auto found = names_->find(id);
  if (found == names_->end())
    throw Error(concat("it refers to entity #", state_.world.number(id), ", outside the subtree"));
  return marked("$entity", found->second);
}

Json Encoder::value(const Value& value, int depth) const {
  switch (value.kind()) {
    case Value::Kind::nil: return nullptr;
    case Value::Kind::integer: return value.as_integer();
    case Value::Kind::number: return encode_number(value.as_number());
    case Value::Kind::string: return encode_string(value.as_string());
    case Value::Kind::boolean: return value.as_bool();
    case Value::Kind::entity: return entity(value.as_entity());
    case Value::Kind::opaque: throw Error(concat("it holds ", value.to_string(), ", which is not plain data"));
    case Value::Kind::table: break;
  }
  if (depth > max_value_depth) throw Error(concat("it nests more than ", max_value_depth, " deep"));
  std::int64_t index = 0;
  const bool named = std::ranges::all_of(value.entries(), [](const Value::Entry& entry) {
    return entry.key.kind() == Value::Kind::string && is_plain_key(entry.key.as_string());
  });
  const bool listed =
      std::ranges::all_of(value.entries(), [&](const Value::Entry& entry) { return entry.key == ++index; });
  Json result(named ? Json::value_t::object : Json::value_t::array);
  for (const auto& [key, item] : value.entries()) {
    Json encoded = this->value(item, depth + 1);
    if (named) {
      result.emplace(key.as_string(), std::move(encoded));
    } else {
      result.push_back(listed ? std::move(encoded) : Json::array({this->value(key), std::move(encoded)}));
    }
  }
  return named || listed ? std::move(result) : marked("$pairs", std::move(result));
}

// As an error unwinds, each level puts its step in front of `failed_at`.
Json Encoder::encode(const Type& type, const void* object, int depth, std::string& failed_at) const {
  if (type.kind == Kind::float64) return encode_number(*static_cast<const double*>(object));
  if (depth > max_value_depth) throw Error(concat("it nests more than ", max_value_depth, " deep"));
  const auto descend = [&](const Type& inner, const void* part, auto step) {
    try {
      return encode(inner, part, depth + 1, failed_at);
    } catch (const Error&) {
      failed_at.insert(0, step());
      throw;
    }
  };
  if (type.kind == Kind::optional) {
    return type.count(object) == 0 ? Json() : encode(type.element(), element_at(type, object, 0), depth, failed_at);
  }
  if (type.kind == Kind::vector || type.kind == Kind::array) {
    Json::array_t items;
    items.reserve(type.count(object));
    for (std::size_t i = 0; i < type.count(object); ++i) {
      items.push_back(descend(type.element(), element_at(type, object, i), [&] { return concat("[", i + 1, "]"); }));
    }
    return items;
  }
  if (type.kind != Kind::structure) return value(to_value(state_.world, type, object), depth);
  Json fields(Json::value_t::object);
  const Described& described = state_.schema.require(type);
  for (const Field& field : described.fields) {
    if (described.transient) break;
    fields.emplace(field.name, descend(*field.type, field.in(object), [&] { return "." + field.name; }));
  }
  return fields;
}

Json Encoder::object(const Type& type, const void* object, const std::function<std::string()>& name) const {
  std::string failed_at;
  try {
    return encode(type, object, 0, failed_at);
  } catch (const Error& error) {
    throw Error(concat("cannot save ", name(), failed_at, ": ", error.what()));
  }
}

}  // namespace belay::detail
