#pragma once

#include <atomic>
#include <cstdint>

namespace belay::detail {

/// A number that no other call in the process returns, and never 0.
inline std::uint64_t unique_number() {
  static std::atomic<std::uint64_t> last{0};
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace belay::detail
