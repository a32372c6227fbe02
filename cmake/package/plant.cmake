# liftbench_add_plant(NAME SOURCE ...)
#
# Makes NAME.so in the present build folder, for `plant: {library: ...}` in a bench file. A plant in
# C++ may use the simulation library.
function(liftbench_add_plant name)
    if(CMAKE_CROSSCOMPILING)
        return()
    endif()
    add_library(${name} MODULE ${ARGN})
    target_link_libraries(${name} PRIVATE liftbench::abi m)
    if(ARGN MATCHES "\\.(cpp|cc|cxx)(;|$)")
        target_link_libraries(${name} PRIVATE liftbench::sim)
    endif()
    target_compile_options(${name} PRIVATE -ffp-contract=off)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
    set_target_properties(${name} PROPERTIES PREFIX ""
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endfunction()
