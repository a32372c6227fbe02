cmake_minimum_required(VERSION 3.25)
project(bcm LANGUAGES C)

set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Wextra)
find_package(liftbench REQUIRED)

# Makes bcm.so, bcm-node, and bcm.elf, .bin and .hex.
liftbench_add_firmware(bcm src/bcm.c src/diagnostics.c src/protection.c)
liftbench_add_messages(bcm "${PROJECT_BINARY_DIR}/generated/messages.h" DBC body.dbc NODE BCM)
