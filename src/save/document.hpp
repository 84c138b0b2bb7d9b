#pragma once

#include <belay/error.hpp>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace belay::detail {

using Json = nlohmann::json;

/// A parsed JSON file, which may have comments and a byte-order mark. Its errors name the file, the line and the path.
/// The text must outlive it.
class Document {
 public:
  static constexpr std::size_t max_depth = 256;

  /// Throws Error for bad syntax, a key that occurs twice, or nesting past the limit.
  Document(std::string_view text, std::string name);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document();

  const Json& root() const { return root_; }
  const std::string& name() const { return name_; }
  /// "game.json:3: size[2]: " for a node of this document.
  std::string place_of(const Json& node) const;
  [[noreturn]] void fail(const Json& node, std::string_view cause) const;
  [[noreturn]] void expected(const Json& node, std::string_view what) const;

  // These throw unless the node has that type.
  const Json::object_t& object(const Json& node) const;
  /// An object with no keys but these.
  void check_keys(const Json& node, std::initializer_list<std::string_view> known) const;
  const Json::array_t& array(const Json& node) const;
  const std::string& string(const Json& node) const;
  bool boolean(const Json& node) const;
  std::int64_t integer(const Json& node, std::int64_t low, std::int64_t high) const;

  /// Null if the object lacks the key.
  const Json* find(const Json& node, std::string_view key) const;
  const Json& require(const Json& node, std::string_view key) const;
  /// An empty object or array for one that is absent.
  const Json::object_t& object_at(const Json& node, std::string_view key) const;
  const Json::array_t& array_at(const Json& node, std::string_view key) const;
  /// Refuses a root whose "version" is past `newest`.
  void check_version(std::int64_t newest) const;

 private:
  std::string_view text_;
  std::string name_;
  Json root_;
};

}  // namespace belay::detail
