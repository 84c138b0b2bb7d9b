#pragma once

#include <cmath>
#include <optional>

namespace belay::detail::net {

/// Where another peer's game clock stands now, from readings that are late and jitter. All times are in ticks.
class RemoteClock {
 public:
  /// `steady` is false if the clock has stopped or jumped, so that earlier readings no longer count.
  void read(double now, double clock, bool steady) {
    const double sample = clock - now;
    const bool smooth = steady && offset_ && std::abs(sample - *offset_) < max_jitter;
    offset_ = smooth ? std::lerp(*offset_, sample, weight) : sample;
    read_at_ = now;
  }

  /// Nothing without a recent reading.
  std::optional<double> at(double now) const {
    if (!offset_ || now - read_at_ > max_age) return {};
    return now + *offset_;
  }

 private:
  static constexpr double weight = 0.1;
  static constexpr double max_jitter = 8;
  static constexpr double max_age = 8;

  std::optional<double> offset_;
  double read_at_ = 0;
};

/// The ticks by which to move a clock on, when `elapsed` have passed and it is `lead` ahead of where it should be.
/// It runs at most a tenth fast or slow, which players do not notice.
inline double steer(double elapsed, double lead) {
  constexpr double gain = 0.15;
  constexpr double max_slew = 0.1;
  const double slew = std::fmin(std::fabs(lead), elapsed * std::fmin(std::fabs(lead) * gain, max_slew));
  return elapsed - std::copysign(slew, lead);
}

}  // namespace belay::detail::net
