pkg_check_modules(unicorn IMPORTED_TARGET unicorn>=2.0.1)
if(NOT unicorn_FOUND)
    message(STATUS "No Unicorn, so no emulated boards")
    return()
endif()

add_library(liftbench_chip STATIC
    board.cpp
    bxcan.cpp
    can_filters.cpp
    clock_tree.cpp
    core.cpp
    flash_memory.cpp
    peripherals.cpp
    rom_loader.cpp
    system_control.cpp
    usart.cpp)
liftbench_compile_by_folder(liftbench_chip)
target_include_directories(liftbench_chip INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(liftbench_chip PUBLIC liftbench_bench_images liftbench_firmware PRIVATE PkgConfig::unicorn)

add_executable(liftbench-emulator main.cpp serve_bench.cpp stand_alone.cpp)
liftbench_compile_by_folder(liftbench-emulator)
target_compile_options(liftbench-emulator PRIVATE ${LIFTBENCH_SELDOM_RUN})
liftbench_precompile(liftbench-emulator)
target_link_libraries(liftbench-emulator PRIVATE liftbench_chip CLI11::CLI11)
add_dependencies(liftbench_product liftbench-emulator)
liftbench_install(TARGETS liftbench-emulator DESTINATION bin)
