if(TARGET belay::script)
  belay_example(hybrid belay::script)
endif()
