add_executable(liftbench
    cli/arguments.cpp
    cli/board_commands.cpp
    cli/can_commands.cpp
    cli/commands.cpp
    cli/completion.cpp
    cli/console.cpp
    cli/hunt_command.cpp
    cli/init_command.cpp
    cli/live_table.cpp
    cli/live_view.cpp
    cli/main.cpp
    cli/manual_page.cpp
    cli/project_template.cpp
    cli/replay_command.cpp
    cli/report_command.cpp
    cli/run_command.cpp
    cli/selection.cpp
    cli/serve_command.cpp
    cli/show_command.cpp)
target_compile_definitions(liftbench PRIVATE LIFTBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(liftbench PRIVATE liftbench_bench Boost::headers CLI11::CLI11 spdlog::spdlog)
add_dependencies(liftbench liftbench-node liftbench_linux liftbench_reference)
if(TARGET liftbench_images)
    add_dependencies(liftbench liftbench_images)
endif()
liftbench_install(TARGETS liftbench DESTINATION bin)

# Installs what `liftbench ARGUMENT ...` prints.
function(liftbench_ship_output folder name)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    add_custom_command(TARGET liftbench POST_BUILD
        WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
        COMMAND liftbench ${ARGN} > ${name})
    liftbench_install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

liftbench_ship_output(share/man/man1 liftbench.1 manual)
liftbench_ship_output(share/bash-completion/completions liftbench completion bash)
liftbench_ship_output(share/zsh/vendor-completions _liftbench completion zsh)

add_subdirectory(emulator)
add_subdirectory(guest)
add_subdirectory(python)
