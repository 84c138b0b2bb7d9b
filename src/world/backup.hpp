#pragma once

#include "world/state.hpp"

namespace belay::detail {

/// A copy of all but the scripts' part of a world, failed or not, for a change that must be all or nothing.
class Backup {
 public:
  explicit Backup(State& state);

  /// Copies the parts back, and runs no hooks.
  void put_back() const;
  /// Leaves the world as it was, and tells the restore hooks.
  void undo() const;

 private:
  State& state_;
  std::vector<std::pair<StatePart*, std::any>> copies_;
  bool failed_;
};

}  // namespace belay::detail
