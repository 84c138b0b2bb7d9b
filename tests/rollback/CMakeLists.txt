belay_test(rollback SOURCES rollback_test.cpp LIBRARIES belay::core)
