# The layers that each layer may use.
set(LIFTBENCH_USES_can_db/core "")
set(LIFTBENCH_USES_can_db/host can_db/core)
set(LIFTBENCH_USES_firmware can_db/core)
set(LIFTBENCH_USES_plant/sim "")
set(LIFTBENCH_USES_plant can_db/core can_db/host plant/sim)
set(LIFTBENCH_USES_bench can_db/core can_db/host firmware plant/sim plant)

# Adds the library of one layer, such as can_db/core, as the target liftbench_can_db_core.
# Its headers appear as <liftbench/can_db/core/...> in an include folder that holds only its own
# FOLDERS (by default all), so including across a forbidden edge does not compile.
function(liftbench_layer layer)
    cmake_parse_arguments(PARSE_ARGV 1 arg "BARE_METAL" "" "FOLDERS;SOURCES")
    string(REPLACE "/" "_" target liftbench_${layer})
    add_library(${target} STATIC ${arg_SOURCES})

    set(root ${PROJECT_BINARY_DIR}/include/${target})
    if(arg_FOLDERS)
        list(TRANSFORM arg_FOLDERS PREPEND ${layer}/)
    else()
        set(arg_FOLDERS ${layer})
    endif()
    foreach(folder IN LISTS arg_FOLDERS)
        cmake_path(GET folder PARENT_PATH parent)
        file(MAKE_DIRECTORY ${root}/liftbench/${parent})
        file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/liftbench/${folder} SYMBOLIC)
    endforeach()
    target_include_directories(${target} PUBLIC ${root})

    foreach(used IN LISTS LIFTBENCH_USES_${layer})
        string(REPLACE "/" "_" used liftbench_${used})
        target_link_libraries(${target} PUBLIC ${used})
    endforeach()
    if(arg_BARE_METAL AND NOT LIFTBENCH_HOST)
        target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti)
    endif()
endfunction()

# Copies data files to share/liftbench/<folder> in the build tree, where the command finds them.
function(liftbench_data folder)
    foreach(file IN LISTS ARGN)
        cmake_path(GET file FILENAME name)
        configure_file(${file} ${PROJECT_BINARY_DIR}/share/liftbench/${folder}/${name} COPYONLY)
    endforeach()
endfunction()
