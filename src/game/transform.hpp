#pragma once

#include <belay/components.hpp>

namespace belay::detail {

/// Where `child`, which is relative to `parent`, lies in the parent's own frame of reference.
Transform combine(const Transform& parent, const Transform& child);

}  // namespace belay::detail
