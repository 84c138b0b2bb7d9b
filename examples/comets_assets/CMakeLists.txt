# Makes the images and sounds of examples/comets: build the target comets_assets, and run it with that folder.
if(TARGET belay::player)
  add_executable(comets_assets main.cpp)
  belay_configure(comets_assets)
  target_link_libraries(comets_assets PRIVATE belay::core belay_dependency::sdl3)
endif()
