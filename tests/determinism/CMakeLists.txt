# Each scene runs in several processes, and all must print what is stored beside it.
foreach(scene arithmetic collector holes)
  add_test(NAME determinism_${scene} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/same_everywhere.bash
           $<TARGET_FILE:belay_cli> ${CMAKE_CURRENT_SOURCE_DIR}/scenes/${scene})
endforeach()
