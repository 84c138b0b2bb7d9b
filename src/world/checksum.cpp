#include "world/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace belay::detail {

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t hash_unordered(std::span<const BitPair> pairs) {
  std::uint64_t sum = 0;
  for (const BitPair& pair : pairs) sum += XXH3_64bits(pair.data(), sizeof pair);
  return sum;
}

std::uint64_t Checksum::finish() {
  hash_ = hash_bytes({buffer_.data(), used_}, hash_);
  used_ = 0;
  return hash_;
}

}  // namespace belay::detail
