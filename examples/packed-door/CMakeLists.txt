cmake_minimum_required(VERSION 3.25)
project(door LANGUAGES C)

set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Wextra)
find_package(liftbench REQUIRED)

# Makes door.so, door-node, and door.elf, .bin and .hex.
liftbench_add_firmware(door src/door.c src/inputs.c)
liftbench_add_messages(door "${PROJECT_BINARY_DIR}/generated/messages.h" DBC team.dbc NODE Door)
