# Programs for ThreadSanitizer. Only the sources that share data between threads are compiled again with
# it. They come first in the link, and so take the place of the same functions in the libraries.
function(liftbench_under_tsan target)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
    target_sources(${target} PRIVATE ${ARGN})
    target_compile_options(${target} PRIVATE -fsanitize=thread -O0 -g1
        $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)  # Asio has fences, but only beside its locks
    target_link_options(${target} PRIVATE -fsanitize=thread LINKER:--allow-multiple-definition)
    liftbench_compile_by_folder(${target})
endfunction()

add_executable(test_threads EXCLUDE_FROM_ALL)
liftbench_under_tsan(test_threads
    tests/sim/runner_test.cpp tests/threads/cpu_waits_test.cpp tests/threads/planted_race_test.cpp
    bench/nodes/cpu_waits.cpp bench/os/background_worker.cpp bench/os/priority.cpp
    plant/sim/runner.cpp plant/sim/simulator.cpp)
target_link_libraries(test_threads PRIVATE test_support liftbench_bench_nodes)

# The command, for tests/threads/test_command_threads.py.
add_executable(liftbench-tsan EXCLUDE_FROM_ALL)
liftbench_under_tsan(liftbench-tsan
    bench/library/guard.cpp bench/library/library_firmware.cpp
    bench/live/exchange.cpp bench/live/feed.cpp bench/live/live_run.cpp bench/live/saved_scenario.cpp
    bench/live/server.cpp
    bench/os/background_worker.cpp bench/os/priority.cpp bench/os/record_file.cpp
    bench/results/recorder.cpp bench/results/recording_writer.cpp bench/results/trace_file.cpp
    tools/cli/console.cpp)
add_library(liftbench_cli_archive STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:liftbench_cli>)
target_link_libraries(liftbench_cli_archive PUBLIC liftbench_bench_lift spdlog::spdlog)
target_link_libraries(liftbench-tsan PRIVATE liftbench_cli_archive)
target_compile_definitions(liftbench-tsan PRIVATE LIFTBENCH_VERSION="${PROJECT_VERSION}")
