belay_example(netplay belay::core)
