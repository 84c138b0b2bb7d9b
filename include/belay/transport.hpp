#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace belay {

/// A transport's name for a peer. A session only compares addresses and hands them back.
using Address = std::uint64_t;

struct Datagram {
  /// A session never sends more, and drops what is longer.
  static constexpr std::size_t max_bytes = 1200;

  Address peer = 0;
  std::string bytes;
};

/// How a session reaches its peers. Datagrams may be lost, repeated or reordered, but not altered. A session trusts
/// their addresses, so secrecy and authentication are the transport's job. Neither function may block.
struct Transport {
  std::function<void(Address to, std::string_view bytes)> send;
  /// The next datagram that has arrived, if any.
  std::function<std::optional<Datagram>()> receive;
};

}  // namespace belay
