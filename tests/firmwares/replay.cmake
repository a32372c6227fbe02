# The reference firmware with one line changed, as build/tests/short-dwell.so.
block()
    set(original ${PROJECT_SOURCE_DIR}/firmware/controllers/door_control.cpp)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
    file(READ ${original} before)
    string(REPLACE "shortest_dwell = 500ms" "shortest_dwell = 0ms" after "${before}")
    if(after STREQUAL before)
        message(FATAL_ERROR "${original} no longer has the line that ${CMAKE_CURRENT_LIST_FILE} changes")
    endif()
    file(CONFIGURE OUTPUT short_dwell.cpp CONTENT "${after}" @ONLY)

    add_library(short_dwell MODULE ${CMAKE_CURRENT_BINARY_DIR}/short_dwell.cpp
        ${PROJECT_SOURCE_DIR}/firmware/controllers/library.cpp)
    target_link_libraries(short_dwell PRIVATE liftbench_exports)
    target_link_options(short_dwell PRIVATE LINKER:--undefined=liftbench_start)
    set_target_properties(short_dwell PROPERTIES PREFIX "" OUTPUT_NAME short-dwell
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endblock()
