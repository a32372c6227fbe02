add_library(example_support STATIC plot.cpp)
target_link_libraries(example_support PUBLIC liftbench_plant_sim PRIVATE CLI11::CLI11 fmt::fmt)

foreach(name ball_on_stairs barrel_filler bouncing_ball bungee flip_flop leaky_neuron synapse)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE example_support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

# The program of docs/simulation.md, which needs nothing but the library.
add_executable(bottling bottling.cpp)
target_link_libraries(bottling PRIVATE liftbench_plant_sim)
set_target_properties(bottling PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

liftbench_data(examples/python-door python-door/README.md python-door/bench.yaml python-door/door.py)
liftbench_data(examples/c-hall-button c-hall-button/README.md c-hall-button/bench.yaml
    c-hall-button/hall_button.c)

file(GLOB body_sources CONFIGURE_DEPENDS body-controller/src/*.c)
liftbench_data(examples/body-controller body-controller/README.md body-controller/CMakeLists.txt
    body-controller/body.dbc)
foreach(folder benches scenarios src)
    file(GLOB files CONFIGURE_DEPENDS body-controller/${folder}/*)
    liftbench_data(examples/body-controller/${folder} ${files})
endforeach()

# The body controller as a process node. Users build its own project; this build is for the tests.
set(body_messages ${PROJECT_BINARY_DIR}/generated/body/messages.h)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/body)
add_custom_command(OUTPUT ${body_messages}
    COMMAND liftbench generate --dbc body-controller/body.dbc --node BCM ${body_messages}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS liftbench body-controller/body.dbc)
add_executable(bcm-node ${body_sources} ${body_messages})
target_include_directories(bcm-node PRIVATE
    ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/generated/body)
target_link_libraries(bcm-node PRIVATE liftbench_linux)
set_target_properties(bcm-node PROPERTIES
    C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

# A process node that uses nothing of ours. Users compile it by hand; this build is for the tests.
add_executable(hall_button c-hall-button/hall_button.c)
set_target_properties(hall_button PROPERTIES
    C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
