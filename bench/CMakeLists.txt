belay_dependency(entt HEADER entt/entt.hpp)

file(GLOB sources CONFIGURE_DEPENDS *.cpp harness/*.cpp)
add_executable(belay_bench EXCLUDE_FROM_ALL ${sources})
belay_configure(belay_bench)
set_target_properties(belay_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(belay_bench PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(belay_bench PRIVATE BELAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           BELAY_COMPILER="${CMAKE_CXX_COMPILER}" BELAY_ENTT_INCLUDE="${BELAY_entt_INCLUDE}")
belay_link_present(belay_bench)
target_link_libraries(belay_bench PRIVATE belay_dependency::entt)
