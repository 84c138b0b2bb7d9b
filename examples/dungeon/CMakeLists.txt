if(TARGET belay_cli)
  add_test(NAME dungeon_saves COMMAND $<TARGET_FILE:belay_cli> check ${CMAKE_CURRENT_SOURCE_DIR} --saves)
  add_test(NAME dungeon_replay
           COMMAND bash -e -o pipefail -c [[
             "$0" run "$1" --headless --bots --ticks 600 --record dungeon.replay > dungeon.txt
             grep -q "greets the hermit" dungeon.txt
             "$0" replay "$1" dungeon.replay --headless | diff - dungeon.txt
           ]] $<TARGET_FILE:belay_cli> ${CMAKE_CURRENT_SOURCE_DIR})
endif()
