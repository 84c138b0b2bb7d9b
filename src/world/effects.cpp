#include "world/effects.hpp"

#include <unordered_map>

#include "world/checksum.hpp"
#include "world/state.hpp"

namespace belay {
namespace detail {

void Effects::raise(Tick tick, std::string name, Value payload) {
  Checksum sum;
  sum.field(name, payload);
  raised_.push_back({{tick, std::move(name), std::move(payload)}, sum.finish()});
}

void Effects::flush() {
  if (raised_.size() > 1) {
    std::unordered_map<std::uint64_t, std::uint32_t> seen;
    for (RaisedEffect& raised : raised_) raised.effect.ordinal = seen[raised.hash]++;
  }
  EffectList effects;
  effects.swap(raised_);
  if (collector != nullptr) {
    effects.swap(*collector);
  } else {
    for (RaisedEffect& raised : effects) {
      announce(raised, Effect::Status::play);
      announce(raised, Effect::Status::confirm);
    }
  }
  // Keeps the memory for the next step.
  effects.clear();
  if (raised_.empty()) effects.swap(raised_);
}

void Effects::announce(RaisedEffect& raised, Effect::Status status) const {
  raised.played = raised.played || status == Effect::Status::play;
  raised.effect.status = status;
  handlers(raised.effect);
}

}  // namespace detail

void World::effect(std::string name, Value payload) {
  detail::State& state = detail::state_of(*this);
  state.effects.raise(tick(), std::move(name), std::move(payload));
  if (!state.stepping) state.effects.flush();
}

Subscription World::on_effect(std::function<void(const Effect&)> handler) {
  detail::State& state = detail::state_of(*this);
  return state.effects.handlers.add(state.next_subscription(), std::move(handler));
}

}  // namespace belay
