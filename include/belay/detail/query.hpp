#pragma once

#include <belay/detail/storage.hpp>

#include <span>
#include <string_view>

namespace belay::detail {

struct State;

/// Which entities a query matches.
struct Filter {
  static constexpr std::uint32_t any_space = ~0U;

  std::span<Pages* const> stores;
  std::uint64_t last_number = 0;  // later spawns are left out
  std::uint32_t space = any_space;
  bool skip_paused = false;
};

/// Hands World::each the matching slots in batches, and holds back recycling while it lives.
class Query {
 public:
  /// A null `space` means all of them.
  Query(Storage& storage, std::span<Pages* const> stores, const std::string_view* space);
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  /// Finds the next batch, which lies in one page: `run` slots from `first`, all in columns, or if `run` is 0, the
  /// slots `first + i` for each set bit i of `bits`.
  bool next();
  /// Drops the rest of the batch, because the world changed while `slot` was visited.
  void resume_after(std::uint32_t slot) {
    cursor_ = slot + 1;
    careful_page_ = slot / page_slots;
  }

  std::uint32_t first = 0;
  std::uint32_t run = 0;
  std::uint64_t bits = 0;

 private:
  bool load_page();

  State& state_;
  Filter filter_;
  std::uint32_t cursor_ = 0;
  std::uint32_t loaded_page_ = ~0U;
  std::uint32_t careful_page_ = ~0U;
  PageBits matches_{};
  PageBits pooled_{};
};

}  // namespace belay::detail
