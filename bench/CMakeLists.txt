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

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
liftbench_layer(bench SOURCES ${sources})
liftbench_compile_by_folder(liftbench_bench)
target_compile_definitions(liftbench_bench PRIVATE LIFTBENCH_VERSION="${PROJECT_VERSION}")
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
