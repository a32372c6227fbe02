#pragma once

#include <memory>
#include <optional>

#include <liftbench/bench/images/emulator_link.hpp>
#include <liftbench/bench/os/child_process.hpp>
#include <liftbench/bench/os/shared_core.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// The node's board with its flash programmed. Throws UserError for a bad image.
schema::BoardSetup board_setup(const RunSpec& run, const NodeSpec& node);

/// Whether an emulated board's serial port carries wires. It does not if all of the node's own are
/// on pins or on the bus, unless the image is on our platform.
bool has_serial_wires(const RunSpec& run, const NodeSpec& node);

/// All emulated boards of a bench step by this rate. 0 if there are none.
std::uint32_t fastest_emulated_bitrate(const RunSpec& run);

/// What runs have stored in a coverage folder, as an lcov tracefile. Throws UserError.
std::string lcov_of(const std::filesystem::path& coverage_folder);

/// liftbench-emulator, from its start until this is destroyed.
class EmulatorProcess {
public:
    /// The time between the emulator's steps, in bits. With this, a mailbox that a frame leaves is
    /// filled again before the next frame ends.
    static constexpr int quantum_bits = 47;

    /// In virtual time the emulator shares a core with the calling thread. Throws UserError if
    /// there is no emulator.
    explicit EmulatorProcess(bool realtime = false);

    /// Throws UserError if the emulator refuses the request.
    void exchange(const schema::EmulatorRequest& request, schema::EmulatorReply& reply);

private:
    void await_reply() const;

    std::unique_ptr<ChildProcess> process_;
    Pipe requests_ = make_pipe();  // its read end stays open, so that no write raises SIGPIPE
    Pipe replies_ = make_pipe();
    MessageStream stream_{replies_.read.get(), requests_.write.get()};
    std::optional<SharedCore> core_;
    bool debugged_ = false;
};

}  // namespace liftbench::bench
