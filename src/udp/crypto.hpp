#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Thin wrappers of libsodium. Keys and tags are strings of the sizes below.
namespace belay::detail::udp {

inline constexpr std::size_t key_bytes = 32;
inline constexpr std::size_t tag_bytes = 32;
inline constexpr std::size_t salt_bytes = 16;

std::string random_bytes(std::size_t count);
/// Argon2id, which takes about a tenth of a second and 64 MiB. An empty password gives a key that everyone knows.
std::string password_key(std::string_view password, std::string_view salt);
/// HMAC-SHA-512-256.
std::string sign(std::string_view key, std::string_view message);
bool verify(std::string_view key, std::string_view message, std::string_view tag);

/// X25519, made for one connection.
struct KeyPair {
  KeyPair();

  std::string public_key;
  std::string secret_key;
};

/// Both directions of one connection, under ChaCha20-Poly1305 with a key each and a counter for the nonce.
class Channel {
 public:
  static constexpr std::size_t overhead = 8 + 16;
  enum class Side : std::uint8_t { host, guest };

  /// Nothing if the other's key is unusable.
  static std::optional<Channel> agree(Side side, const KeyPair& own, std::string_view others_key);

  /// `head`, which is authenticated but not hidden, then the counter and the ciphertext.
  std::string seal(std::string_view head, std::string_view plain);
  /// Nothing for a packet that is forged, damaged, seen before, or too old to tell.
  std::optional<std::string> open(std::string_view packet, std::size_t head_bytes);

 private:
  Channel() = default;

  std::string send_key_;
  std::string receive_key_;
  std::uint64_t sent_ = 0;
  std::uint64_t newest_ = 0;
  std::bitset<1024> seen_;  // bit i is for the packet i before the newest
};

}  // namespace belay::detail::udp
