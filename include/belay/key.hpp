#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace belay {

/// A 24-bit slot and a 24-bit generation. The default value is empty and never resolves.
/// `Tag` keeps keys of different containers apart at compile time.
template <class Tag>
class Key {
 public:
  static constexpr std::uint32_t max_slot = (1U << 24U) - 1;
  /// A slot retires once it has had this generation. Generations start at 1.
  static constexpr std::uint32_t max_generation = (1U << 24U) - 1;

  constexpr Key() = default;
  constexpr Key(std::uint32_t slot, std::uint32_t generation)
      : bits_((slot & max_slot) | (std::uint64_t{generation & max_generation} << 24U)) {}

  /// The inverse of bits(). A number that no key has gives an empty key.
  static constexpr Key from_bits(std::uint64_t bits) {
    Key key;
    if (bits >> 48U == 0 && bits > max_slot) key.bits_ = bits;
    return key;
  }

  constexpr std::uint64_t bits() const { return bits_; }
  constexpr std::uint32_t slot() const { return static_cast<std::uint32_t>(bits_) & max_slot; }
  constexpr std::uint32_t generation() const { return static_cast<std::uint32_t>(bits_ >> 24U); }

  /// False for the empty key. It does not say whether the key still resolves.
  constexpr explicit operator bool() const { return bits_ != 0; }
  constexpr auto operator<=>(const Key&) const = default;

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace belay

template <class Tag>
struct std::hash<belay::Key<Tag>> {
  std::size_t operator()(belay::Key<Tag> key) const noexcept { return key.bits(); }
};
