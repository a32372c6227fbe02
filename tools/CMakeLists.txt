file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(liftbench ${sources})
liftbench_compile_by_folder(liftbench)
# CLI11 alone takes as long as all the rest of the folder.
set_source_files_properties(cli/arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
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
