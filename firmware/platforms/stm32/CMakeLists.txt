# The platform of the chip that LIFTBENCH_CHIP names. This folder has what all chips share, and the
# chip's own folder its drivers.
include(${PROJECT_SOURCE_DIR}/cmake/package/image.cmake)
set(CMAKE_CXX_STANDARD_LIBRARIES -lgcc)
set(shared ${CMAKE_CURRENT_SOURCE_DIR})
cmake_path(SET chip NORMALIZE ${shared}/../${LIFTBENCH_CHIP})

add_library(stm32 OBJECT startup.cpp ${chip}/chip_flash.cpp ${chip}/clocks.cpp)
target_include_directories(stm32 PUBLIC ${shared} ${chip})
target_link_libraries(stm32 PUBLIC liftbench_firmware)
target_compile_options(stm32 PUBLIC -fno-exceptions -fno-rtti -fno-use-cxa-atexit)
# GCC would make memcpy's own loop into a call of memcpy.
set_source_files_properties(startup.cpp PROPERTIES COMPILE_OPTIONS -fno-builtin)

# These run at every interrupt, and at -Os even a comparison of two times is a call. The bootloader
# has no room for speed, and compiles its own.
add_library(stm32_drivers OBJECT serial.cpp system.cpp ${chip}/can.cpp)
add_library(stm32_host OBJECT board_host.cpp)
foreach(target stm32_drivers stm32_host)
    target_link_libraries(${target} PUBLIC stm32)
    target_compile_options(${target} PRIVATE -O2)
endforeach()
set_source_files_properties(io_inputs.cpp PROPERTIES COMPILE_OPTIONS -O2)

# Links NAME.elf by a script of the chip's folder, and writes NAME.bin and NAME.hex beside it.
function(liftbench_image name script)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE stm32)
    target_link_options(${name} PRIVATE
        -nostdlib -L${chip} -L${shared} -T${script} -Wl,--gc-sections,--nmagic)
    set_target_properties(${name} PROPERTIES
        LINK_DEPENDS "${chip}/${script};${chip}/ram.ld;${shared}/sections.ld")
    _liftbench_image_files(${name} ${name})
endfunction()

if(LIFTBENCH_IMAGE_FOLDER)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${LIFTBENCH_IMAGE_FOLDER})
endif()
liftbench_image(bootloader bootloader.ld bootloader.cpp system.cpp ${chip}/can.cpp)
liftbench_image(reference application.ld application.cpp)
target_link_libraries(reference PRIVATE stm32_host stm32_drivers)
liftbench_image(io bootloader.ld io.cpp io_inputs.cpp io_outputs.cpp)
target_link_libraries(io PRIVATE stm32_drivers)

# What a user's image is linked with.
add_library(liftbench_${LIFTBENCH_CHIP} STATIC linked_application.cpp)
target_link_libraries(liftbench_${LIFTBENCH_CHIP} PRIVATE stm32 stm32_host stm32_drivers)
liftbench_ship_library(liftbench_${LIFTBENCH_CHIP})
file(MAKE_DIRECTORY ${LIFTBENCH_LIBRARY_FOLDER})
foreach(script ${chip}/application.ld ${chip}/ram.ld ${shared}/sections.ld)
    configure_file(${script} ${LIFTBENCH_LIBRARY_FOLDER}/ COPYONLY)
endforeach()
