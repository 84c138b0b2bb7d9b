belay_dependency(nlohmann_json HEADER nlohmann/json.hpp)
target_link_libraries(belay_core PRIVATE $<BUILD_INTERFACE:belay_dependency::nlohmann_json>)
belay_sources(belay_core)
