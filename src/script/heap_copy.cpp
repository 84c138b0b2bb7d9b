#include "script/heap_copy.hpp"

#include <sys/mman.h>

#include <cstring>

namespace belay::detail {

void advise_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(start) % huge_page_bytes;
  if (bytes < before + huge_page_bytes) return;
  madvise(static_cast<std::byte*>(start) + before, (bytes - before) / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
#endif
}

std::size_t HeapCopy::take() {
  std::size_t bytes = 0;
  for (const auto [start, end] : spans_) bytes += end - start;
  if (const std::size_t count = bytes / sizeof(Line); lines_.size() < count || lines_.size() > count * 4) {
    lines_ = std::vector<Line>(count + count / 8);
    advise_huge_pages(lines_.data(), lines_.size() * sizeof(Line));
  }
  auto* at = reinterpret_cast<std::byte*>(lines_.data());
  for (const auto [start, end] : spans_) {
    std::memcpy(at, reinterpret_cast<const void*>(start), end - start);
    at += end - start;
  }
  return bytes;
}

void HeapCopy::put_back() const {
  const auto* at = reinterpret_cast<const std::byte*>(lines_.data());
  for (const auto [start, end] : spans_) {
    std::memcpy(reinterpret_cast<void*>(start), at, end - start);
    at += end - start;
  }
}

}  // namespace belay::detail
