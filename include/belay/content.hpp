#pragma once

#include <belay/world.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace belay {

/// What decides how a game runs, as hashes of named parts. Replays and sessions refuse other content.
struct Content {
  std::map<std::string, std::uint64_t> parts;

  /// One part for each file, line ends aside, one for each described type that is not transient, and one for the
  /// build id unless it is empty. Change the build id whenever C++ code changes the simulation.
  static Content of(const World& world, const std::map<std::string, std::string>& files = {},
                    std::string_view build_id = {});

  std::uint64_t hash() const;
  /// Names the first few parts that differ, or is empty. `there` says where `other` is, such as "in the replay".
  std::string compare(const Content& other, std::string_view there) const;
  bool operator==(const Content&) const = default;
};

}  // namespace belay
