cmake_minimum_required(VERSION 3.25)
project(bottling LANGUAGES C CXX)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
set(LIFTBENCH_IMAGE OFF)
find_package(liftbench REQUIRED)

# Makes line.so.
liftbench_add_plant(line src/line.cpp)

# Makes pump.so and pump-node.
liftbench_add_firmware(pump src/pump.c)
liftbench_add_messages(pump "${PROJECT_BINARY_DIR}/generated/messages.h" DBC line.dbc NODE PumpControl)
