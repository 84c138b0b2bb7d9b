#include "world/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace belay::detail {

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t Checksum::finish() {
  hash_ = hash_bytes({buffer_.data(), used_}, hash_);
  used_ = 0;
  return hash_;
}

}  // namespace belay::detail
