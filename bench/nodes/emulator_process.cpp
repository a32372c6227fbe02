#include <fcntl.h>

#include <liftbench/bench/flash/contents.hpp>
#include <liftbench/bench/nodes/emulator_process.hpp>
#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

schema::BoardSetup board_setup(const RunSpec& run, const NodeSpec& node) {
    std::vector<std::uint8_t> flash = flash_contents(run, node);
    flash.resize(flash_size(node.board.model), 0xFF);
    schema::BoardSetup setup;
    setup.set_flash(flash.data(), flash.size());
    setup.set_model(static_cast<std::uint32_t>(node.board.model));
    setup.set_bitrate(run.rates(node.buses.front()).nominal);
    setup.set_baud(node.board.baud);
    setup.add_symbol_files(image_path(node).replace_extension(".elf"));
    if (image_of(node).is_application()) setup.add_symbol_files(shipped_image("bootloader"));
    return setup;
}

EmulatorProcess::EmulatorProcess(bool realtime) {
    const std::filesystem::path program = product_prefix() / "bin/liftbench-emulator";
    if (!exists(program)) {
        throw UserError{
            "emulated nodes need liftbench-emulator, which was not built; install "
            "the package libunicorn-dev, and build again"};
    }
    fcntl(requests_.write.get(), F_SETFL, O_NONBLOCK);
    process_ = std::make_unique<ChildProcess>(
        std::vector<std::string>{program, "--serve"}, ".", ChildProcess::Environment{},
        ChildProcess::Start::checked, requests_.read.get(), replies_.write.get());
    replies_.write = {};
    if (!realtime) core_.emplace(process_->pid());
}

void EmulatorProcess::exchange(const schema::EmulatorRequest& request,
                               schema::EmulatorReply& reply) {
    if (core_) core_->take_turn();
    if (stream_.write(request) && stream_.read(reply)) return;
    std::string said = process_->ending(1s).value_or("stopped answering");
    process_->read_output([&](std::string_view line) { said += "; " + printable(line); }, true);
    throw std::runtime_error{"the emulator " + said};
}

}  // namespace liftbench::bench
