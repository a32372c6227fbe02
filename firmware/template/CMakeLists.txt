# What `liftbench init` copies.
foreach(folder c dbc plant project scenarios tests)
    file(GLOB files CONFIGURE_DEPENDS ${folder}/*)
    liftbench_data(template/${folder} ${files})
endforeach()
file(GLOB files CONFIGURE_DEPENDS ../controllers/*)
list(FILTER files EXCLUDE REGEX "/(library|reference)\\.[^/]*$")
liftbench_data(template/cpp ${files})

add_executable(liftbench_write_messages write_messages.cpp)
target_link_libraries(liftbench_write_messages PRIVATE liftbench_can_db_catalogue fmt::fmt)
target_compile_options(liftbench_write_messages PRIVATE -O0)
set_target_properties(liftbench_write_messages PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(shipped_c ${PROJECT_BINARY_DIR}/share/liftbench/template/c)
add_custom_command(OUTPUT ${shipped_c}/messages.h
    COMMAND liftbench_write_messages ${CMAKE_CURRENT_SOURCE_DIR}/messages.h.in ${shipped_c}/messages.h
    DEPENDS liftbench_write_messages messages.h.in)
add_custom_target(liftbench_template ALL DEPENDS ${shipped_c}/messages.h)
liftbench_install(FILES ${shipped_c}/messages.h DESTINATION share/liftbench/template/c)

if(LIFTBENCH_TESTS)
    # So that our warnings and the linter see the sources.
    file(GLOB sources CONFIGURE_DEPENDS c/*.c plant/*.c plant/*.cpp tests/*.c)
    add_library(template_sources OBJECT ${sources})
    target_include_directories(template_sources PRIVATE ${PROJECT_BINARY_DIR}/include ${shipped_c})
    target_link_libraries(template_sources PRIVATE liftbench_plant_sim)
    add_dependencies(template_sources liftbench_template)
    set_target_properties(template_sources PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
endif()
