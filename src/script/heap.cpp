#include "script/heap.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

namespace belay::detail {
namespace {

constexpr std::size_t grain = 16;
constexpr std::size_t grains_in_page = 255;  // after its head
constexpr std::size_t largest_small = grains_in_page / 2 * grain;
constexpr std::size_t stamp_bytes = 8;

// A block grows to the largest size of which as many fit in a page.
constexpr auto size_classes = [] {
  std::array<std::uint8_t, largest_small / grain + 1> grains{1};
  for (std::size_t i = 1; i < grains.size(); ++i) {
    grains[i] = static_cast<std::uint8_t>(grains_in_page / (grains_in_page / i));
  }
  return grains;
}();

std::size_t class_of(std::size_t size) { return size_classes[(size + grain - 1) / grain]; }

}  // namespace

Heap::Heap(void* owner) {
  static_assert(sizeof(Page) == grain && sizeof(Records) <= page_bytes);
  void* area = mmap(nullptr, 2 * reserved_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (area == MAP_FAILED) throw std::bad_alloc();
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(area) % reserved_bytes;
  base_ = static_cast<std::byte*>(area) + before;
  if (before != 0) munmap(area, before);
  munmap(base_ + reserved_bytes, reserved_bytes - before);
  if (!commit(first_page * page_bytes)) {
    munmap(base_, reserved_bytes);
    throw std::bad_alloc();
  }
  records_ = new (base_) Records{owner};
  records_->hints.fill(first_page);
  map_ = reinterpret_cast<std::uint64_t*>(base_ + page_bytes);
}

Heap::~Heap() { munmap(base_, reserved_bytes); }

bool Heap::commit(std::size_t bytes) {
  constexpr std::size_t step = std::size_t{4} << 20U;
  if (bytes <= committed_) return true;
  bytes = (bytes + step - 1) / step * step;
  if (bytes >= reserved_bytes || mprotect(base_, bytes, PROT_READ | PROT_WRITE) != 0) return false;
  committed_ = bytes;
  return true;
}

// The first page from `from` on that is used, or free, or else `end`.
std::uint32_t Heap::find_page(std::uint32_t from, std::uint32_t end, bool used) const {
  for (; from < end; from = from / 64 * 64 + 64) {
    const std::uint64_t bits = (used ? map_[from / 64] : ~map_[from / 64]) >> (from % 64);
    if (bits != 0) return std::min(end, from + static_cast<std::uint32_t>(std::countr_zero(bits)));
  }
  return end;
}

void Heap::mark(std::uint32_t first, std::uint32_t count, bool used) {
  for (std::uint32_t index = first; index < first + count; ++index) map_[index / 64] ^= std::uint64_t{1} << index % 64;
  records_->used_pages += used ? count : -count;
}

std::uint32_t Heap::take_pages(std::size_t count) {
  if (count >= reserved_bytes / page_bytes) return 0;
  const auto pages = static_cast<std::uint32_t>(count);
  const std::uint32_t end = records_->end_page;
  std::uint32_t& hint = records_->hints[std::min(pages, hinted_runs) - 1];
  std::uint32_t first = find_page(hint, end, false);
  for (;;) {
    const std::uint32_t wanted = std::min(end, first + pages);
    const std::uint32_t blocker = find_page(first, wanted, true);
    if (blocker == wanted) break;
    first = find_page(blocker, end, false);
  }
  if (!commit(std::size_t{first + pages} * page_bytes)) return 0;
  if (pages <= hinted_runs) hint = first + pages;
  mark(first, pages, true);
  records_->end_page = std::max(end, first + pages);
  return first;
}

void Heap::give_pages(std::uint32_t first, std::uint32_t count) {
  mark(first, count, false);
  for (std::uint32_t i = 0; i < hinted_runs; ++i) {
    records_->hints[i] = std::min(records_->hints[i], std::max(first_page, first - i));
  }
  std::uint32_t& end = records_->end_page;
  while (end > first_page && find_page(end - 1, end, true) == end) --end;
}

void Heap::open_page(std::uint32_t index, std::size_t size_class) {
  std::uint32_t& first = records_->open_pages[size_class];
  page(index).next = first;
  page(index).previous = 0;
  if (first != 0) page(first).previous = index;
  first = index;
}

void Heap::close_page(const Page& closed, std::size_t size_class) {
  (closed.previous != 0 ? page(closed.previous).next : records_->open_pages[size_class]) = closed.next;
  if (closed.next != 0) page(closed.next).previous = closed.previous;
}

void* Heap::allocate(std::size_t size) {
  if (size > largest_small) {
    const std::uint32_t first = take_pages((size - 1) / page_bytes + 1);
    if (first == 0) return nullptr;
    records_->bytes += size;
    return &page(first);
  }
  const std::size_t size_class = class_of(size);
  std::uint32_t index = records_->open_pages[size_class];
  if (index == 0) {
    index = take_pages(1);
    if (index == 0) return nullptr;
    const auto capacity = static_cast<std::uint16_t>(grains_in_page / size_class);
    page(index) = {0, 0, 0, sizeof(Page), capacity, capacity};
    open_page(index, size_class);
  }
  Page& open = page(index);
  std::byte* block = reinterpret_cast<std::byte*>(&open) + (open.free != 0 ? open.free : open.fresh);
  if (open.free != 0) {
    std::memcpy(&open.free, block, sizeof open.free);
  } else {
    open.fresh += static_cast<std::uint16_t>(size_class * grain);
  }
  if (--open.left == 0) close_page(open, size_class);
  records_->bytes += size;
  return block;
}

// Blocks are 16-aligned and objects start 8 bytes in, so bit 3 of an address tells release() which it has.
void* Heap::allocate_object(std::size_t size) {
  auto* block = static_cast<std::uint64_t*>(allocate(size + stamp_bytes));
  if (block == nullptr) return nullptr;
  ++records_->objects;
  *block = ++records_->last_serial;
  return block + 1;
}

void Heap::release(void* block, std::size_t size) {
  std::uint32_t offset = offset_of(block);
  if ((offset & stamp_bytes) != 0) {
    offset -= stamp_bytes;
    size += stamp_bytes;
    --records_->objects;
  }
  records_->bytes -= size;
  const std::uint32_t index = offset / page_bytes;
  if (size > largest_small) return give_pages(index, static_cast<std::uint32_t>((size - 1) / page_bytes + 1));
  Page& home = page(index);
  std::memcpy(base_ + offset, &home.free, sizeof home.free);
  home.free = offset % page_bytes;
  if (home.left++ == 0) {
    open_page(index, class_of(size));
  } else if (home.left == home.capacity) {
    close_page(home, class_of(size));
    give_pages(index, 1);
  }
}

void* Heap::resize(void* block, std::size_t old_size, std::size_t size) {
  const auto room = [](std::size_t bytes) {
    return bytes > largest_small ? ((bytes - 1) / page_bytes + 1) * page_bytes : class_of(bytes) * grain;
  };
  if (room(size) == room(old_size)) {
    records_->bytes += size - old_size;
    return block;
  }
  void* moved = allocate(size);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, block, std::min(old_size, size));
  release(block, old_size);
  return moved;
}

template <class F>
void Heap::each_run(F visit) const {
  const std::uint32_t end = records_->end_page;
  for (std::uint32_t first = find_page(first_page, end, true); first < end;) {
    const std::uint32_t after = find_page(first, end, false);
    visit(&page(first), (after - first) * page_bytes);
    first = find_page(after, end, true);
  }
}

std::size_t Heap::snapshot(Copy& copy) const {
  const std::size_t size = sizeof(Records) + map_bytes() + records_->used_pages * page_bytes;
  if (copy.size() < size || copy.size() > size * 4) copy = Copy(size + size / 8);
  std::byte* at = copy.data();
  const auto put = [&](const void* from, std::size_t bytes) {
    std::memcpy(at, from, bytes);
    at += bytes;
  };
  put(records_, sizeof(Records));
  put(map_, map_bytes());
  each_run(put);
  return size;
}

void Heap::restore(const Copy& copy) {
  const std::byte* at = copy.data();
  const auto take = [&](void* to, std::size_t bytes) {
    std::memcpy(to, at, bytes);
    at += bytes;
  };
  std::memset(map_, 0, map_bytes());
  take(records_, sizeof(Records));
  take(map_, map_bytes());
  each_run(take);
}

}  // namespace belay::detail
