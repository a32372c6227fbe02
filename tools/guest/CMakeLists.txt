# Puts the runner of `liftbench vm` in share/liftbench/guest/ of the build folder.
set(guest_dir ${PROJECT_BINARY_DIR}/share/liftbench/guest)

add_executable(liftbench_guest_agent
    agent/channel.cpp
    agent/clock_brake.cpp
    agent/command.cpp
    agent/job.cpp
    agent/main.cpp
    agent/relay.cpp
    agent/share_waits.cpp)
liftbench_compile_by_folder(liftbench_guest_agent)
target_link_libraries(liftbench_guest_agent PRIVATE liftbench_can_db_host Threads::Threads)
set_target_properties(liftbench_guest_agent PROPERTIES
    OUTPUT_NAME agent
    RUNTIME_OUTPUT_DIRECTORY ${guest_dir})

set(guest_files
    run
    init
    liftbench_vm/__init__.py
    liftbench_vm/channel.py
    liftbench_vm/errors.py
    liftbench_vm/initramfs.py
    liftbench_vm/kernel.py
    liftbench_vm/qemu.py
    liftbench_vm/relay.py)
foreach(file IN LISTS guest_files)
    add_custom_command(
        OUTPUT ${guest_dir}/${file}
        COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${guest_dir}/${file}
        DEPENDS ${file}
        VERBATIM)
endforeach()
list(TRANSFORM guest_files PREPEND ${guest_dir}/)
add_custom_target(liftbench_guest ALL DEPENDS ${guest_files})
add_dependencies(liftbench_guest liftbench_guest_agent)
add_dependencies(liftbench_product liftbench_guest)
liftbench_install(DIRECTORY ${guest_dir} DESTINATION share/liftbench USE_SOURCE_PERMISSIONS
    PATTERN __pycache__ EXCLUDE)
