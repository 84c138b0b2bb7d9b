#pragma once

#include <stdexcept>

namespace belay {

/// The base of Belay's own exceptions. Thrown as it is for bad data: a damaged file, an unknown name, a value of the
/// wrong type. Misuse of the API throws std::logic_error or std::invalid_argument.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The handle is empty, or its entity is destroyed, rolled away or in another world.
class StaleHandle : public Error {
 public:
  using Error::Error;
};

/// The entity is alive but lacks the component.
class MissingComponent : public Error {
 public:
  using Error::Error;
};

/// A step or restore was cut short, so the state is half-made. Restore a snapshot or load a save.
class WorldFailed : public Error {
 public:
  using Error::Error;
};

}  // namespace belay
