#include <belay/simulated_link.hpp>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace belay {
namespace {

constexpr std::size_t max_in_flight = 65'536;

}  // namespace

SimulatedLink::SimulatedLink(LinkConditions conditions, std::uint64_t seed) : random_(seed) {
  set_conditions(conditions);
}

void SimulatedLink::set_conditions(LinkConditions conditions) {
  const auto is_time = [](double value) { return std::isfinite(value) && value >= 0; };
  const auto is_share = [](double value) { return value >= 0 && value <= 1; };
  if (!is_time(conditions.lag) || !is_time(conditions.jitter) || !is_share(conditions.loss) ||
      !is_share(conditions.duplicates)) {
    throw std::invalid_argument("a link needs lag and jitter of 0 or more, and loss and duplicates from 0 to 1");
  }
  conditions_ = conditions;
}

void SimulatedLink::send(double now, Datagram datagram) {
  const auto launch = [&](Datagram copy) {
    const double delay = std::max(0.0, conditions_.lag + conditions_.jitter * (2 * random_.number() - 1));
    if (in_flight_.size() < max_in_flight) in_flight_.emplace(now + delay, std::move(copy));
  };
  if (random_.number() < conditions_.loss) return;
  if (random_.number() < conditions_.duplicates) launch(datagram);
  launch(std::move(datagram));
}

std::optional<Datagram> SimulatedLink::receive(double now) {
  if (in_flight_.empty() || in_flight_.begin()->first > now) return {};
  return std::move(in_flight_.extract(in_flight_.begin()).mapped());
}

}  // namespace belay
