belay_library(game)
target_link_libraries(belay_game PUBLIC belay::script PRIVATE $<BUILD_INTERFACE:belay_dependency::nlohmann_json>)
belay_sources(belay_game)
