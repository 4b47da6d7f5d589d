cmake_minimum_required(VERSION 3.16)  # Under old policies, less passes from a library to its users.
project(c_consumer C)

find_package(tiller 0.1 REQUIRED)
add_compile_options(-std=c99 -pedantic -Wall -Wextra -Werror -DEMBEDDED)

add_executable(shared main.c)
target_link_libraries(shared PRIVATE tiller::c)

add_executable(static main.c)
target_link_libraries(static PRIVATE tiller::c_static)

tiller_add_module(answer SOURCE answer.cu ARCHS sm_75 sm_87 INCLUDE_DIRECTORIES include DEFINES EXTRA=2
  EMBED shared static)
