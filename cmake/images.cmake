# The board images: this same project, built once more for each chip with the ARM toolchain.
find_program(ARM_COMPILER arm-none-eabi-g++)
if(NOT ARM_COMPILER)
    message(STATUS "No arm-none-eabi-g++, so no board images")
    return()
endif()

include(ExternalProject)
add_custom_target(liftbench_images ALL)

# Builds one chip's libraries, and its images into `folder`.
function(liftbench_chip_images chip folder)
    ExternalProject_Add(liftbench_images_${chip}
        SOURCE_DIR ${PROJECT_SOURCE_DIR}
        BINARY_DIR ${PROJECT_BINARY_DIR}/${chip}
        CMAKE_ARGS
            --toolchain ${PROJECT_SOURCE_DIR}/cmake/package/arm-none-eabi.cmake --log-level=WARNING
            -DLIFTBENCH_CHIP=${chip} -DCMAKE_BUILD_TYPE=MinSizeRel
            -DLIFTBENCH_WERROR=${LIFTBENCH_WERROR}
            -DLIFTBENCH_IMAGE_FOLDER=${PROJECT_BINARY_DIR}/share/liftbench/${folder}
            -DLIFTBENCH_LIBRARY_FOLDER=${LIFTBENCH_LIBRARY_FOLDER}/${chip}
        BUILD_ALWAYS ON
        INSTALL_COMMAND "")
    add_dependencies(liftbench_images liftbench_images_${chip})
    liftbench_install(DIRECTORY ${LIFTBENCH_LIBRARY_FOLDER}/${chip} DESTINATION lib/liftbench)
endfunction()

liftbench_chip_images(stm32f103 images)
liftbench_chip_images(stm32g474 images/stm32g474)
liftbench_install(DIRECTORY ${PROJECT_BINARY_DIR}/share/liftbench/images DESTINATION share/liftbench)
