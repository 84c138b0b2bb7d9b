#pragma once

#include <belay/game.hpp>
#include <belay/history.hpp>

#include <memory>
#include <string>

namespace belay::cli {

/// The replay that --record writes.
class Recording {
 public:
  /// What HistoryOptions::checksum_every should be while recording.
  static constexpr int checksum_every = 60;

  /// Call this once the game has begun. `save` is the text of the save that it began from, or empty.
  Recording(const std::string& path, const Game& game, std::string save);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  void add(const ConfirmedTick& tick);
  /// Marks the replay as whole. Without this call it reads as cut off.
  void finish();

 private:
  struct Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace belay::cli
