if(NOT TARGET belay::player)
  return()
endif()
belay_test(player SOURCES drawing_test.cpp devices_test.cpp inspector_test.cpp
           LIBRARIES belay::player belay_dependency::sdl3 belay_dependency::imgui)
