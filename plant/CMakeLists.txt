liftbench_layer(plant/sim SHIPPED SOURCES
    sim/channels/activity.cpp
    sim/channels/archive.cpp
    sim/channels/channels.cpp
    sim/channels/data_type.cpp
    sim/channels/entry.cpp
    sim/channels/read_token.cpp
    sim/channels/reader.cpp
    sim/channels/receiver.cpp
    sim/channels/sender.cpp
    sim/channels/watcher.cpp
    sim/channels/wire_format.cpp
    sim/channels/write_token.cpp
    sim/combined.cpp
    sim/devs.cpp
    sim/failure.cpp
    sim/mover.cpp
    sim/polynomial.cpp
    sim/random.cpp
    sim/runner.cpp
    sim/simulator.cpp
    sim/speed_change.cpp
    sim/station.cpp
    sim/work_time.cpp)
liftbench_compile_by_folder(liftbench_plant_sim)
target_link_libraries(liftbench_plant_sim PUBLIC Threads::Threads PRIVATE Boost::headers)

liftbench_layer(plant FOLDERS lift people SOURCES
    lift/buffer.cpp
    lift/building.cpp
    lift/car.cpp
    lift/door.cpp
    lift/drive_profile.cpp
    lift/feed.cpp
    lift/lift.cpp
    lift/listener.cpp
    lift/motor_heat.cpp
    lift/panel.cpp
    lift/safety_chain.cpp
    lift/sensors.cpp
    lift/trip_time.cpp
    people/crowd.cpp
    people/doorway.cpp
    people/service_times.cpp
    people/pass_file.cpp
    people/pass_rows.cpp
    people/passenger.cpp
    people/scorecard.cpp
    people/traffic.cpp)
liftbench_compile_by_folder(liftbench_plant)

liftbench_data(buildings buildings/classic.yaml buildings/course.yaml buildings/office.yaml)
