belay_test(timeline SOURCES timeline_test.cpp LIBRARIES belay::core)
