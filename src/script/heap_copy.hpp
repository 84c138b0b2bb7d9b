#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace belay::detail {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

/// Asks the system to back this memory with huge pages, which makes a pass over it much quicker. It is only a hint.
void advise_huge_pages(void* start, std::size_t bytes);

/// A copy of some spans of memory, which can be put back where it came from. Reusing one allocates only as it grows.
class HeapCopy {
 public:
  void clear() { spans_.clear(); }
  /// Lists a span to copy. Spans must come in ascending order. Each is widened to whole cache lines, and joined to the
  /// one before it if that is near.
  void add(void* start, std::size_t bytes) {
    constexpr std::uintptr_t widest_gap = 256;
    const auto address = reinterpret_cast<std::uintptr_t>(start);
    const std::uintptr_t end = (address + bytes + sizeof(Line) - 1) / sizeof(Line) * sizeof(Line);
    if (!spans_.empty() && address <= spans_.back().end + widest_gap) {
      spans_.back().end = end;
    } else {
      spans_.push_back({address / sizeof(Line) * sizeof(Line), end});
    }
  }
  /// Copies the spans, and returns their size in bytes.
  std::size_t take();
  void put_back() const;

 private:
  struct Span {
    std::uintptr_t start;
    std::uintptr_t end;
  };
  struct alignas(64) Line {
    Line() {}  // NOLINT(modernize-use-equals-default): a vector would then clear it
    std::byte bytes[64];
  };

  std::vector<Span> spans_;
  std::vector<Line> lines_;
};

}  // namespace belay::detail
