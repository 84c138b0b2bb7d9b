#include "base/files.hpp"

#include <belay/error.hpp>
#include <belay/files.hpp>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <memory>

#include "base/text.hpp"

namespace belay {
namespace {

namespace fs = std::filesystem;
using detail::concat;

constexpr std::size_t max_entries = 100'000;
constexpr std::size_t max_file_bytes = std::size_t{256} << 20U;

bool lies_in(const fs::path& path, const fs::path& canonical_root) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);
  return !error && std::ranges::mismatch(canonical_root, target).in1 == canonical_root.end();
}

std::vector<std::string> list_folder(const std::string& folder) try {
  const fs::path root = fs::canonical(folder);
  std::vector<std::string> names;
  std::size_t entries = 0;
  for (fs::recursive_directory_iterator it(root, fs::directory_options::skip_permission_denied), end; it != end; ++it) {
    if (++entries > max_entries) throw Error(concat(folder, ": a game folder holds at most 100,000 entries"));
    std::error_code broken_link;
    if (it->path().filename().string().starts_with('.')) {
      it.disable_recursion_pending();
    } else if (it->is_regular_file(broken_link) && (!it->is_symlink() || lies_in(it->path(), root))) {
      names.push_back(it->path().lexically_relative(root).generic_string());
    }
  }
  return names;
} catch (const fs::filesystem_error& error) {
  throw Error(concat(folder, ": cannot open the folder: ", error.code().message()));
}

}  // namespace

std::string detail::read_file(const std::string& path, std::size_t max_bytes) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw Error(concat(path, ": cannot read the file: ", error.message()));
  if (size > max_bytes) throw Error(concat(path, ": the file has ", size, " bytes, and the limit is ", max_bytes));
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (file) file.read(bytes.data(), static_cast<std::streamsize>(size));
  if (!file && !file.eof())
    throw Error(concat(path, ": cannot read the file: ", std::generic_category().message(errno)));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

Files Files::folder(std::string path) {
  const auto root = std::make_shared<const std::string>(std::move(path));
  return {[root] { return list_folder(*root); },
          [root](const std::string& name) {
            const fs::path file = fs::path(*root) / name;
            std::error_code error;
            if (!lies_in(file, fs::canonical(*root, error))) throw Error(concat(name, ": it lies outside ", *root));
            return detail::read_file(file.string(), max_file_bytes);
          }};
}

Files Files::memory(std::map<std::string, std::string> contents) {
  const auto files = std::make_shared<const std::map<std::string, std::string>>(std::move(contents));
  return {[files] {
            std::vector<std::string> names;
            for (const auto& file : *files) names.push_back(file.first);
            return names;
          },
          [files](const std::string& name) {
            const auto found = files->find(name);
            if (found == files->end()) throw Error(concat(name, ": there is no such file"));
            return found->second;
          }};
}

}  // namespace belay
