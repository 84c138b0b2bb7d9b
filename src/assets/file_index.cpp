#include "assets/file_index.hpp"

#include <belay/error.hpp>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"

namespace belay::detail {

std::string file_key(std::string_view name) {
  std::string key = ascii_lower(name);
  std::ranges::replace(key, '\\', '/');
  return std::filesystem::path(key).lexically_normal().generic_string();
}

FileIndex::File FileIndex::read(std::string_view name) {
  const std::string key = file_key(name);
  if (key.starts_with('/') || key.starts_with("../") || key == ".." || key.find(":/") == 1) {
    throw Error(concat(name, ": a name cannot leave the root folder"));
  }
  if (!files_.list || !files_.read) throw Error(concat(name, ": the cache has no files; call set_files()"));
  if (names_ && names_->count(key) == 1) {
    try {
      return read_listed(name, key);
    } catch (const Error&) {
      forget();  // it may have been renamed
    }
  }
  std::vector<std::string> listed = files_.list();
  std::ranges::sort(listed);
  names_.emplace();
  for (const std::string& file : listed) names_->emplace(file_key(file), file);
  return read_listed(name, key);
}

FileIndex::File FileIndex::read_listed(std::string_view name, const std::string& key) const {
  const auto [first, last] = names_->equal_range(key);
  if (first == last) {
    std::vector<std::string> known;
    for (const auto& file : *names_) known.push_back(file.second);
    throw Error(concat(name, ": there is no such file", suggest(key, known)));
  }
  if (std::next(first) != last) {
    throw Error(concat(name, ": '", first->second, "' and '", std::next(first)->second,
                       "' differ only by letter case; rename one"));
  }
  return {first->second, files_.read(first->second)};
}

}  // namespace belay::detail
