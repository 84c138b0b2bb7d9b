# belay_example(NAME LIBRARY...) builds the current folder's main.cpp, and tests that it prints output.txt when it is
# run in that folder.
function(belay_example name)
  add_executable(${name}_example main.cpp)
  belay_configure(${name}_example)
  target_link_libraries(${name}_example PRIVATE ${ARGN})
  add_test(NAME ${name}_example WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND bash -o pipefail -c [["$0" | diff - output.txt]] $<TARGET_FILE:${name}_example>)
endfunction()

belay_subfolders()
