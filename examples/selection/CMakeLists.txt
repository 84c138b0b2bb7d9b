belay_example(selection belay::core)
