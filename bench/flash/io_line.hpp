#pragma once

// A node's I/O board outside a run. All functions in this file throw UserError.

#include <memory>

#include <liftbench/bench/ports/slcan_line.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/firmware/board/io_protocol.hpp>

namespace liftbench::bench {

/// The node's I/O board as a board to flash, named `NODE.io`.
NodeSpec io_board_of(const NodeSpec& node);

/// Sends a request and waits for its answer, or for word of trouble. Nothing if neither comes.
std::optional<board::io::Message> ask_io_board(SlcanLine& line, const board::io::Message& request);

/// Opens the port, and checks that the right board is there with the right image. Its pins float.
std::unique_ptr<SlcanLine> open_io_board(const NodeSpec& node);

/// For `doctor`: what the I/O board is, and how soon it answers.
std::string examine_io_board(const NodeSpec& node);

/// `the I/O board of node "door"`
std::string io_board_name(const NodeSpec& node);

}  // namespace liftbench::bench
