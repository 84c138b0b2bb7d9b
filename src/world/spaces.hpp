#pragma once

#include <belay/slot_map.hpp>
#include <belay/state_part.hpp>

#include <string>
#include <vector>

namespace belay::detail {

struct Space {
  std::string name;  // empty once it is removed, while its last entities are being destroyed
  bool paused = false;
  bool removing = false;
};

using SpaceKey = SlotMap<Space>::Key;

/// A world's spaces. An entity names its space by the slot of the key; "main" has slot 0.
class Spaces final : public StatePart {
 public:
  static constexpr std::size_t max_count = 4096;

  Spaces() { all.insert({"main"}); }

  /// Throws std::invalid_argument for a name that is empty or taken, and std::overflow_error past the limit.
  SpaceKey add(std::string name);
  /// Empty if there is none.
  SpaceKey find(std::string_view name) const;
  /// Throws std::invalid_argument if there is none.
  SpaceKey require(std::string_view name) const;
  const Space& at(std::uint32_t slot) const { return all.get(slot == 0 ? SpaceKey(0, 1) : all.key_at(slot)); }
  /// Sorted.
  std::vector<std::string> names() const;

  void snapshot(std::any& copy) const override { reuse<SlotMap<Space>>(copy) = all; }
  void restore(const std::any& copy) override { all = std::any_cast<const SlotMap<Space>&>(copy); }
  void visit(Visitor& visitor) const override;

  SlotMap<Space> all;
};

}  // namespace belay::detail
