belay_test(base SOURCES base_test.cpp LIBRARIES belay::core)
