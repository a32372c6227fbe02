add_library(liftbench_schema STATIC)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/schema)
file(MAKE_DIRECTORY ${generated})
foreach(name bench building control emulator envelope fault hunt node_config options recording
        result scenario)
    add_custom_command(
        OUTPUT ${generated}/${name}.pb.cc ${generated}/${name}.pb.h
        COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR}/proto --cpp_out=${generated} ${name}.proto
        DEPENDS proto/${name}.proto proto/options.proto proto/fault.proto proto/scenario.proto)
    target_sources(liftbench_schema PRIVATE ${generated}/${name}.pb.cc)
endforeach()
target_include_directories(liftbench_schema SYSTEM PUBLIC ${generated})
target_compile_options(liftbench_schema PRIVATE -w)
target_link_libraries(liftbench_schema PUBLIC protobuf::libprotobuf)

liftbench_layer(bench SOURCES
    bus/bus.cpp
    bus/bus_error.cpp
    bus/confinement.cpp
    bus/delay_line.cpp
    bus/drop_rule.cpp
    bus/latency_meter.cpp
    bus/wires.cpp
    config/bench_file.cpp
    config/building_file.cpp
    config/data_files.cpp
    config/fault_entry.cpp
    config/fault_targets.cpp
    config/inputs.cpp
    config/node_config.cpp
    config/placement_entry.cpp
    config/resolve.cpp
    config/scenario_file.cpp
    config/step_entry.cpp
    config/yaml_loader.cpp
    control/client_steps.cpp
    control/connection.cpp
    control/listener.cpp
    control/requests.cpp
    control/session.cpp
    faults/fault.cpp
    faults/faults.cpp
    faults/hardware.cpp
    flash/contents.cpp
    flash/doctor.cpp
    flash/elf_file.cpp
    flash/expectation.cpp
    flash/flasher.cpp
    flash/image.cpp
    flash/port_bus.cpp
    flash/tools.cpp
    flash/uds_client.cpp
    hunt/allowance_entry.cpp
    hunt/casebook.cpp
    hunt/coverage.cpp
    hunt/draw.cpp
    hunt/envelope.cpp
    hunt/folder.cpp
    hunt/hunt.cpp
    hunt/improviser.cpp
    hunt/journal.cpp
    hunt/lane.cpp
    hunt/lane_file.cpp
    hunt/lookout.cpp
    hunt/merge.cpp
    hunt/player.cpp
    hunt/referee.cpp
    hunt/result.cpp
    hunt/shrink.cpp
    hunt/style.cpp
    hunt/summary.cpp
    hunt/trial.cpp
    hunt/trial_text.cpp
    inspect/analysis.cpp
    inspect/analysis_text.cpp
    inspect/capture.cpp
    inspect/census.cpp
    inspect/frame_filter.cpp
    inspect/frame_json.cpp
    inspect/frame_text.cpp
    inspect/known_bus.cpp
    inspect/table_text.cpp
    library/backtrace.cpp
    library/guard.cpp
    library/library_file.cpp
    library/library_firmware.cpp
    live/exchange.cpp
    live/feed.cpp
    live/gate.cpp
    live/live_run.cpp
    live/sampler.cpp
    live/saved_scenario.cpp
    live/server.cpp
    monitors/bus_contract.cpp
    monitors/call_book.cpp
    monitors/call_lamp.cpp
    monitors/clues.cpp
    monitors/delivery.cpp
    monitors/door_rules.cpp
    monitors/findings.cpp
    monitors/grace.cpp
    monitors/node_health.cpp
    monitors/signal_rules.cpp
    monitors/trip_rules.cpp
    nodes/builtin_node.cpp
    nodes/child_process.cpp
    nodes/cpu_waits.cpp
    nodes/emulated_node.cpp
    nodes/emulator_link.cpp
    nodes/emulator_process.cpp
    nodes/external_node.cpp
    nodes/process_node.cpp
    ports/adapter.cpp
    ports/adapter_watch.cpp
    ports/clerk.cpp
    ports/interfaces.cpp
    ports/link.cpp
    ports/pacer.cpp
    ports/port.cpp
    ports/priority.cpp
    ports/punctuality.cpp
    ports/slcan_line.cpp
    ports/wire_port.cpp
    replay/boot_clues.cpp
    replay/comparison.cpp
    replay/cue_reader.cpp
    replay/firmware_choice.cpp
    replay/image_player.cpp
    replay/input_history.cpp
    replay/library_player.cpp
    replay/node_faults.cpp
    replay/recorded_bench.cpp
    replay/replay.cpp
    replay/report_text.cpp
    replay/speed_trace.cpp
    replay/track.cpp
    report/page.cpp
    report/report.cpp
    report/slices.cpp
    report/traffic.cpp
    results/junit.cpp
    results/output_file.cpp
    results/record_file.cpp
    results/recorder.cpp
    results/recording_reader.cpp
    results/recording_text.cpp
    results/recording_writer.cpp
    results/result_json.cpp
    results/summary.cpp
    results/trace_file.cpp
    run/emulation.cpp
    run/real_time.cpp
    run/rig.cpp
    run/run.cpp
    run/scene.cpp
    scenario/bus_history.cpp
    scenario/condition.cpp
    scenario/director.cpp
    scenario/probe.cpp
    scenario/scenario.cpp
    scenario/signal.cpp
    scenario/stimuli.cpp
    suite/folders.cpp
    suite/merge.cpp
    suite/outcome.cpp
    suite/plan.cpp
    suite/shard_roll.cpp
    suite/suite.cpp
    suite/task.cpp
    suite/workers.cpp)
set_source_files_properties(hunt/result.cpp results/recorder.cpp PROPERTIES
    COMPILE_DEFINITIONS LIFTBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(liftbench_bench PRIVATE
    liftbench_schema Boost::headers PkgConfig::elf PkgConfig::socketcan PkgConfig::zstd pugixml::pugixml
    Threads::Threads yaml-cpp ZLIB::ZLIB)

file(GLOB live_page CONFIGURE_DEPENDS web/live*)
liftbench_data(web ${live_page})
liftbench_data(benches benches/emulated.yaml benches/vcan.yaml benches/virtual.yaml)
liftbench_data(envelopes envelopes/default.yaml envelopes/random.yaml)
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.yaml scenarios/*.pass)
liftbench_data(scenarios ${scenarios})
liftbench_data(scenarios/buildings scenarios/buildings/small-motor.yaml)
liftbench_data(schemas scenario.schema.json)
liftbench_data(schemas proto/control.proto proto/hunt.proto proto/node_config.proto
    proto/recording.proto proto/result.proto)
liftbench_data(web web/dom.js web/lift.css web/lift.js web/theme.css)
include(report/page.cmake)
