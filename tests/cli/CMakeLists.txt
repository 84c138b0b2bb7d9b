belay_test(cli SOURCES cli_test.cpp LIBRARIES belay::core)
add_dependencies(cli_test belay_cli)
target_compile_definitions(cli_test PRIVATE BELAY_PROGRAM="$<TARGET_FILE:belay_cli>")
