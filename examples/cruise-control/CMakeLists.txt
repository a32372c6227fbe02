cmake_minimum_required(VERSION 3.25)
project(cruise LANGUAGES C)

set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Wextra)
find_package(liftbench REQUIRED)

# Makes cruise.so, cruise-node, and cruise.elf, .bin and .hex.
liftbench_add_firmware(cruise src/cruise.c)
liftbench_add_messages(cruise "${PROJECT_BINARY_DIR}/generated/messages.h" DBC cart.dbc NODE Cruise)

if(CMAKE_CROSSCOMPILING)
    return()
endif()

# Makes cart.fmu, which is a ZIP archive of the model's description and its library.
add_library(cart MODULE cart/cart.c)
target_link_libraries(cart PRIVATE m)
set_target_properties(cart PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY fmu/binaries/linux64)
configure_file(cart/modelDescription.xml fmu/modelDescription.xml COPYONLY)
add_custom_command(OUTPUT "${PROJECT_BINARY_DIR}/cart.fmu"
    COMMAND ${CMAKE_COMMAND} -E tar cf ../cart.fmu --format=zip modelDescription.xml binaries
    WORKING_DIRECTORY fmu
    DEPENDS cart cart/modelDescription.xml)
add_custom_target(fmu ALL DEPENDS "${PROJECT_BINARY_DIR}/cart.fmu")
