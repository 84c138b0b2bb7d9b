#include <belay/assets.hpp>

#include "world/state.hpp"

namespace belay {

Assets& World::assets() {
  std::shared_ptr<Assets>& assets = detail::state_of(*this).assets;
  if (!assets) assets = std::make_shared<Assets>();
  return *assets;
}

}  // namespace belay
