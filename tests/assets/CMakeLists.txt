belay_test(assets SOURCES assets_test.cpp LIBRARIES belay::core)
