// Any order of changes, queries, snapshots and restores, against a model.
#include <fuzzer/FuzzedDataProvider.h>

#include "support/world_model.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  belay::test::WorldModel model(
      [&](std::size_t count) { return input.ConsumeIntegralInRange<std::size_t>(0, count - 1); });
  while (input.remaining_bytes() > 0) model.act();
  model.compare();
  return 0;
}
