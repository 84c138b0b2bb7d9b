cmake_minimum_required(VERSION 3.25)
project(belay VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Game state for C++ and Lua that can go back in time")

option(BELAY_SCRIPT "Build Lua scripting, game folders and the belay program" ON)
option(BELAY_UDP "Build the UDP transport" ON)
option(BELAY_PLAYER "Build the window and the inspector" ON)
option(BELAY_DEVELOP "Build tests, examples and benchmarks, with warnings as errors" OFF)

if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "Belay needs a 64-bit target")
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
include(cmake/install.cmake)

if(BELAY_DEVELOP)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_subdirectory(fuzz)
  endif()
endif()
