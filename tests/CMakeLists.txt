find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(test_files INTERFACE)
target_include_directories(test_files INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_files INTERFACE
    LIFTBENCH_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
add_library(test_support INTERFACE)
target_link_libraries(test_support INTERFACE test_files GTest::gmock GTest::gtest_main rapidcheck)

add_custom_target(unit_tests)

# One program for all tests in a folder. Property tests get a fixed seed.
function(liftbench_tests folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(test_${folder} ${sources})
    liftbench_compile_by_folder(test_${folder})
    liftbench_precompile(test_${folder} tests)
    target_link_libraries(test_${folder} PRIVATE test_support ${ARGN})
    target_compile_options(test_${folder} PRIVATE -O0)  # compiling costs more than running
    add_dependencies(unit_tests test_${folder})
    gtest_discover_tests(test_${folder} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
        PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 300)
endfunction()

liftbench_tests(can_db liftbench_can_db_lift ZLIB::ZLIB)
liftbench_tests(sim liftbench_plant_sim)
liftbench_tests(plant liftbench_plant)
liftbench_tests(firmware liftbench_firmware)
liftbench_tests(bench liftbench_bench_lift)
liftbench_schema(tank_schema FILES tank/tank.proto IMPORTS liftbench_schema)
liftbench_tests(tank tank_schema liftbench_bench_hunt liftbench_bench_replay)
if(TARGET liftbench_chip AND TARGET liftbench_images)
    liftbench_tests(emulator liftbench_chip liftbench_bench_lift)
    add_dependencies(test_emulator liftbench_images liftbench-emulator)
endif()
liftbench_tests(fuzz liftbench_bench_lift)
include(firmwares/replay.cmake)

if(LIFTBENCH_FUZZ)
    add_executable(fuzz
        fuzz/board_targets.cpp fuzz/can_targets.cpp fuzz/libfuzzer.cpp fuzz/targets.cpp)
    target_link_libraries(fuzz PRIVATE
        test_files liftbench_bench_lift -fsanitize=fuzzer)
endif()

if(NOT LIFTBENCH_SANITIZE)
    include(threads/threads.cmake)

    add_executable(bare_timer probes/bare_timer.cpp)
    add_library(tell-allocations MODULE probes/tell_allocations.c)
    target_compile_definitions(tell-allocations PRIVATE _DEFAULT_SOURCE)
    set_target_properties(tell-allocations PROPERTIES PREFIX "")

    # The tests compile this themselves; here our warnings and the linter see it.
    foreach(version 2 3)
        add_library(probe-fmu-${version} OBJECT probes/probe_fmu.c)
        target_compile_definitions(probe-fmu-${version} PRIVATE FMI=${version})
    endforeach()

    foreach(silence mute after-reset)
        add_library(silent-${silence} MODULE soak/silent.c)
        target_link_libraries(silent-${silence} PRIVATE liftbench_firmware)
        target_compile_definitions(silent-${silence} PRIVATE MUTE=$<STREQUAL:${silence},mute>
            REFERENCE="${PROJECT_BINARY_DIR}/lib/liftbench/reference.so")
        set_target_properties(silent-${silence} PROPERTIES PREFIX "")
    endforeach()

    find_package(benchmark REQUIRED)
    file(GLOB sources CONFIGURE_DEPENDS benchmarks/*.cpp)
    add_executable(benchmarks ${sources})
    target_link_libraries(benchmarks PRIVATE liftbench_bench_lift benchmark::benchmark_main)
endif()
