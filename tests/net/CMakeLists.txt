belay_test(session SOURCES session_test.cpp session_faults_test.cpp LIBRARIES belay::core)
