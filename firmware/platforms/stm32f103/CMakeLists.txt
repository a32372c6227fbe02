include(${PROJECT_SOURCE_DIR}/cmake/package/image.cmake)
set(CMAKE_CXX_STANDARD_LIBRARIES -lgcc)

add_library(stm32f103 OBJECT can.cpp chip_flash.cpp startup.cpp system.cpp)
target_link_libraries(stm32f103 PUBLIC liftbench_firmware)
target_compile_options(stm32f103 PUBLIC -fno-exceptions -fno-rtti -fno-use-cxa-atexit)
# GCC would make memcpy's own loop into a call of memcpy.
set_source_files_properties(startup.cpp PROPERTIES COMPILE_OPTIONS -fno-builtin)
# These run at every interrupt, and at -Os even a comparison of two times is a call.
set_source_files_properties(board_host.cpp can.cpp serial.cpp system.cpp
    PROPERTIES COMPILE_OPTIONS -O2)

# Links NAME.elf by a script of this folder, and writes NAME.bin and NAME.hex beside it.
function(liftbench_image name script)
    set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE stm32f103)
    target_link_options(${name} PRIVATE -nostdlib -L${here} -T${script} -Wl,--gc-sections,--nmagic)
    set_target_properties(${name} PROPERTIES LINK_DEPENDS "${here}/${script};${here}/sections.ld")
    _liftbench_image_files(${name} ${name})
endfunction()

if(LIFTBENCH_IMAGE_FOLDER)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${LIFTBENCH_IMAGE_FOLDER})
endif()
liftbench_image(bootloader bootloader.ld bootloader.cpp)
liftbench_image(reference application.ld application.cpp board_host.cpp serial.cpp)

# What a user's image is linked with.
add_library(liftbench_stm32f103 STATIC board_host.cpp linked_application.cpp serial.cpp)
target_link_libraries(liftbench_stm32f103 PRIVATE stm32f103)
liftbench_ship_library(liftbench_stm32f103)
foreach(script application.ld sections.ld)
    configure_file(${script} ${LIFTBENCH_LIBRARY_FOLDER}/${script} COPYONLY)
endforeach()
