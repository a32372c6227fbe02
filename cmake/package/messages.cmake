# liftbench_add_messages(TARGET HEADER DBC FILE NODE NAME
#                        [SENDS PATTERN ...] [RECEIVES PATTERN ...] [PREFIX WORD] [ENCODING NAME])
#
# Runs `liftbench generate` for HEADER before TARGET is compiled, whenever the DBC or liftbench has
# changed, and lets TARGET include it by its name. Paths count from the present source folder.
function(liftbench_add_messages target header)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "DBC;NODE;PREFIX;ENCODING" "SENDS;RECEIVES")
    if(NOT DEFINED arg_DBC OR NOT DEFINED arg_NODE OR DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Write liftbench_add_messages(TARGET HEADER DBC FILE NODE NAME)")
    endif()
    cmake_path(ABSOLUTE_PATH header NORMALIZE)
    cmake_path(ABSOLUTE_PATH arg_DBC NORMALIZE)
    cmake_path(GET header PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")

    set(options)
    foreach(key SENDS RECEIVES PREFIX ENCODING)
        string(TOLOWER ${key} option)
        foreach(value IN LISTS arg_${key})
            list(APPEND options "--${option}=${value}")
        endforeach()
    endforeach()
    add_custom_command(OUTPUT "${header}"
        COMMAND liftbench::command generate "--dbc=${arg_DBC}" "--node=${arg_NODE}" ${options}
            "${header}"
        DEPENDS "${arg_DBC}" liftbench::command "$<TARGET_FILE:liftbench::command>"
        VERBATIM)
    target_sources(${target} PRIVATE "${header}")
    target_include_directories(${target} PUBLIC "${folder}")
    if(TARGET ${target}_image)  # its build would otherwise write the header at the same time
        add_dependencies(${target}_image ${target})
    endif()
endfunction()
