liftbench_layer(plant/sim SHIPPED HEADERS plant/abi.h plant/sim)
target_link_libraries(liftbench_plant_sim PUBLIC Threads::Threads PRIVATE Boost::headers)

file(GLOB sources CONFIGURE_DEPENDS lift/*.cpp people/*.cpp)
liftbench_layer(plant HEADERS plant/lift plant/people SOURCES ${sources})
liftbench_precompile(liftbench_plant)

liftbench_data(buildings buildings/classic.yaml buildings/course.yaml buildings/office.yaml)
