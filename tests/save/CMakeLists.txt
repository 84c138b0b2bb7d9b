file(GLOB sources CONFIGURE_DEPENDS *.cpp)
belay_test(save SOURCES ${sources} LIBRARIES belay::game belay_dependency::nlohmann_json)
