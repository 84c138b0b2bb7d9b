#pragma once

#include <belay/random.hpp>
#include <belay/transport.hpp>

#include <cstdint>
#include <map>
#include <optional>

namespace belay {

struct LinkConditions {
  /// The seconds that a datagram takes, one way.
  double lag = 0;
  /// Each takes up to this many seconds more or less, which reorders them.
  double jitter = 0;
  /// The share that never arrive, from 0 to 1.
  double loss = 0;
  /// The share that arrive twice.
  double duplicates = 0;
};

/// One direction of a bad network, for tests and trials. The same seed and calls give the same results.
/// It holds at most 65,536 datagrams, and loses any more.
class SimulatedLink {
 public:
  /// Throws std::invalid_argument for a time that is negative or not finite, or a share outside 0 to 1.
  explicit SimulatedLink(LinkConditions conditions = {}, std::uint64_t seed = 0);

  /// For datagrams sent from now on.
  void set_conditions(LinkConditions conditions);
  void send(double now, Datagram datagram);
  /// The next datagram that has arrived by `now`, if any.
  std::optional<Datagram> receive(double now);
  bool empty() const { return in_flight_.empty(); }

 private:
  LinkConditions conditions_;
  Random random_;
  std::multimap<double, Datagram> in_flight_;
};

}  // namespace belay
