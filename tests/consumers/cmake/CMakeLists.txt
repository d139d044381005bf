cmake_minimum_required(VERSION 3.10)
project(game C)

find_package(tess 99 QUIET)
if(tess_FOUND)
  message(FATAL_ERROR "A release that does not exist was found")
endif()
find_package(tess 0.1 REQUIRED)

add_executable(shared tutorial.c)
target_link_libraries(shared PRIVATE tess::tess)

add_executable(static tutorial.c)
target_link_libraries(static PRIVATE tess::static)
