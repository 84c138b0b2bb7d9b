file(GLOB sources CONFIGURE_DEPENDS *.cpp)
belay_test(script SOURCES ${sources} LIBRARIES belay::game belay_dependency::lua)
target_include_directories(script_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
