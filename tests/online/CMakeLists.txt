# The program's replays and sessions, in real processes on loopback.
if(TARGET belay_cli AND TARGET belay::udp)
  belay_test(online SOURCES online_test.cpp LIBRARIES belay::game belay::udp)
  add_dependencies(online_test belay_cli)
  target_compile_definitions(online_test PRIVATE BELAY_PROGRAM="$<TARGET_FILE:belay_cli>"
                             $<$<TARGET_EXISTS:belay::player>:BELAY_HAS_PLAYER>)
endif()
