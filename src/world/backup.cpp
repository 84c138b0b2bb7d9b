#include "world/backup.hpp"

namespace belay::detail {

Backup::Backup(State& state) : state_(state), failed_(state.failed) {
  for (const NamedPart& named : state.parts) {
    if (dynamic_cast<const ScriptLink*>(named.part) != nullptr) continue;
    named.part->snapshot(copies_.emplace_back(named.part, std::any()).second);
  }
}

void Backup::put_back() const {
  state_.epoch = unique_number();
  state_.changed();
  for (const auto& [part, copy] : copies_) part->restore(copy);
}

void Backup::undo() const {
  const Busy busy(state_);
  state_.failed = true;
  put_back();
  state_.restore_hooks(state_.world);
  state_.failed = failed_;
}

}  // namespace belay::detail
