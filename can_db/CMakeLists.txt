liftbench_layer(can_db/core BARE_METAL SHIPPED SOURCES
    core/catalogue.cpp
    core/frame_bits.cpp
    core/isotp.cpp
    core/send_queue.cpp
    core/slcan.cpp)

if(LIFTBENCH_HOST)
    liftbench_layer(can_db/host SOURCES
        host/can_socket.cpp
        host/candump.cpp
        host/dbc/attributes.cpp
        host/dbc/database.cpp
        host/dbc/decode.cpp
        host/dbc/draft.cpp
        host/dbc/reader.cpp
        host/dbc/splitter.cpp
        host/dbc/statement.cpp
        host/dbc_writer.cpp
        host/log/asc_lines.cpp
        host/log/asc_writer.cpp
        host/log/candump_line.cpp
        host/log/csv_writer.cpp
        host/log/live_bus.cpp
        host/log/log_input.cpp
        host/log/log_line.cpp
        host/log/log_reader.cpp
        host/log/log_writer.cpp
        host/log/pcapng_writer.cpp
        host/message_table.cpp
        host/names.cpp
        host/quantity.cpp
        host/response_time.cpp
        host/signal_text.cpp
        host/suggestions.cpp
        host/text.cpp
        host/text_decoder.cpp)
    target_link_libraries(liftbench_can_db_host PUBLIC fmt::fmt PRIVATE ICU::uc ZLIB::ZLIB)
    liftbench_compile_by_folder(liftbench_can_db_host)
    liftbench_embeddable(liftbench_can_db_host)
endif()
