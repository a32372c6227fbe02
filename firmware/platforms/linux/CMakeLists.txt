add_library(liftbench_linux_host OBJECT bus_socket.cpp config_file.cpp program.cpp socket_host.cpp)
target_link_libraries(liftbench_linux_host PUBLIC liftbench_firmware liftbench_can_db_lift yaml-cpp)
target_compile_options(liftbench_linux_host PRIVATE ${LIFTBENCH_SELDOM_RUN})
liftbench_compile_by_folder(liftbench_linux_host)
liftbench_embeddable(liftbench_linux_host)

add_executable(liftbench-node main.cpp)
target_link_libraries(liftbench-node PRIVATE liftbench_linux_host)
liftbench_install(TARGETS liftbench-node DESTINATION bin)

# Shared, so that a user's program needs neither a C++ compiler nor our dependencies' headers.
add_library(liftbench_linux SHARED linked_main.cpp)
target_link_libraries(liftbench_linux PRIVATE liftbench_linux_host)
set_target_properties(liftbench_linux PROPERTIES SOVERSION 1)
liftbench_ship_library(liftbench_linux)
