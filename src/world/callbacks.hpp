#pragma once

#include <belay/world.hpp>

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace belay::detail {

/// Callbacks in the order they were added. A callback may add and cancel any of them, itself included.
template <class... Args>
class Callbacks {
 public:
  struct Entry {
    Subscription id;
    std::string name;
    std::function<void(Args...)> call;
  };

  bool empty() const { return entries_.empty(); }

  /// Ids must rise.
  Subscription add(Subscription id, std::function<void(Args...)> call, std::string name = {}) {
    if (!call) throw std::invalid_argument("the callback is empty");
    entries_.push_back(std::make_shared<const Entry>(Entry{id, std::move(name), std::move(call)}));
    return id;
  }

  bool cancel(Subscription id) {
    return std::erase_if(entries_, [&](const auto& entry) { return entry->id == id; }) != 0;
  }

  /// Visits the entries that exist now and are not cancelled before their turn.
  template <class F>
  void each(F visit) const {
    if (empty()) return;
    const Subscription last = entries_.back()->id;
    for (auto next = entries_.begin(); next != entries_.end() && (*next)->id <= last;) {
      const std::shared_ptr<const Entry> entry = *next;
      visit(*entry);
      next = std::ranges::upper_bound(entries_, entry->id, {}, [](const auto& other) { return other->id; });
    }
  }

  void operator()(Args... arguments) const {
    each([&](const Entry& entry) { entry.call(arguments...); });
  }

 private:
  std::vector<std::shared_ptr<const Entry>> entries_;
};

}  // namespace belay::detail
