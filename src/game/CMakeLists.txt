belay_library(game)
target_link_libraries(belay_game PUBLIC belay::core)
belay_sources(belay_game)
