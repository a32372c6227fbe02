set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
    add_compile_options(-O2)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # These let ccache keep what was compiled with a precompiled header, and spare a miss a run of
    # the preprocessor.
    set(CMAKE_CXX_COMPILER_LAUNCHER
        ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1 ${CCACHE})
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    include(CheckLinkerFlag)
    check_linker_flag(CXX -fuse-ld=mold LIFTBENCH_HAS_MOLD)
    if(LIFTBENCH_HAS_MOLD)
        add_link_options(-fuse-ld=mold)
    endif()
    # Code that nothing calls, or only an exception, would lie among the rest and take memory with it.
    add_compile_options(-ffunction-sections)
    add_link_options(LINKER:--gc-sections)
    if(LIFTBENCH_HAS_MOLD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        add_compile_options(-freorder-functions -freorder-blocks-and-partition)
        add_link_options(LINKER:-z,keep-text-section-prefix)
    endif()
endif()

# For code that runs once for a file or a run, and not for each frame.
set(LIFTBENCH_SELDOM_RUN $<$<CONFIG:Release>:-Os>)

# A fused multiply-add rounds differently, and a trace must not depend on the build type.
add_compile_options(-ffp-contract=off)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict)  # GCC 12 sees overlaps in std::string's operator+
endif()
if(LIFTBENCH_TESTS AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC spends an eighth of its time on collecting garbage, unless it may first take 1 GiB.
    add_compile_options(--param=ggc-min-heapsize=1048576)
endif()
if(LIFTBENCH_WERROR)
    add_compile_options(-Werror)
endif()
if(LIFTBENCH_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(LIFTBENCH_SANITIZE)
    add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
endif()

# Compiles the target's sources of each folder as one unit, which takes a third of the time. Names
# that are private to a file must therefore differ within its folder.
function(liftbench_compile_by_folder target)
    if(NOT LIFTBENCH_UNITY)
        return()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # GCC takes an included source for a header, in which a private type would be a mistake.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
        cmake_path(GET path PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

# Gives the target a header that is compiled once for all: by default cmake/precompiled/product.hpp.
function(liftbench_precompile target)
    set(name product ${ARGN})
    list(GET name -1 name)
    if(NOT LIFTBENCH_UNITY)
        return()
    endif()
    set(owner liftbench_precompiled_${name})
    # A header must be compiled at its user's level of optimisation, so set that first.
    get_target_property(options ${target} COMPILE_OPTIONS)
    set(level "")
    if(name STREQUAL "tests")
        set(level -O0)
    elseif(CMAKE_BUILD_TYPE STREQUAL "Release" AND LIFTBENCH_SELDOM_RUN IN_LIST options)
        set(level ${LIFTBENCH_SELDOM_RUN})
        string(APPEND owner _seldom_run)
    endif()
    if(NOT TARGET ${owner})
        file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${owner}.cpp CONTENT "")
        add_library(${owner} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/${owner}.cpp)
        target_link_libraries(${owner} PRIVATE fmt::fmt nlohmann_json::nlohmann_json protobuf::libprotobuf
            $<$<STREQUAL:${name},tests>:test_support>)
        target_compile_options(${owner} PRIVATE ${level})
        target_precompile_headers(${owner} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled/${name}.hpp)
    endif()
    target_link_libraries(${target} PRIVATE fmt::fmt)
    target_precompile_headers(${target} REUSE_FROM ${owner})
endfunction()
