belay_test(replay SOURCES replay_test.cpp LIBRARIES belay::core belay_dependency::zstd belay_dependency::xxhash)
