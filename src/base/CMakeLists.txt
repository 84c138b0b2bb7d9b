belay_dependency(sleef HEADER sleef.h LIBRARY sleef)
target_link_libraries(belay_core PRIVATE belay_dependency::sleef)
belay_sources(belay_core)
