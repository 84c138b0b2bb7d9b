belay_sources(belay_player)
