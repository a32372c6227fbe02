#include <cstdio>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <liftbench/bench/flash/contents.hpp>
#include <liftbench/bench/nodes/emulator_process.hpp>
#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/bench/os/workers.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

namespace {

/// The image itself if it is an ELF file, and otherwise the one beside it.
std::filesystem::path symbol_file_of(std::filesystem::path image) {
    std::string head(4, ' ');
    std::ifstream{image, std::ios::binary}.read(head.data(), std::ssize(head));
    return head == "\177ELF" ? image : image.replace_extension(".elf");
}

void describe_chip(const ChipSettings& chip, schema::BoardSetup& setup) {
    setup.set_ram_size(chip.ram_size);
    setup.set_pin_count(chip.pin_count);
    setup.set_oscillator_hz(chip.crystal_hz);
    for (const ChipSettings::Range& range : chip.ranges) {
        schema::BoardSetup::Range& entry = *setup.add_ranges();
        entry.set_address(range.address);
        entry.set_size(range.size);
        if (range.constant) entry.set_constant(*range.constant);
    }
    setup.set_runs_fault_handlers(chip.runs_fault_handlers);
    setup.set_runs_every_loop(chip.runs_every_loop);
}

void describe_buses(const RunSpec& run, const NodeSpec& node, schema::BoardSetup& setup) {
    const ChipSettings& chip = node.board.chip;
    for (std::size_t place = 0; place < node.buses.size(); ++place) {
        const auto controller = static_cast<int>(chip.controller_of(node.board.family(), place));
        while (setup.buses_size() <= controller) setup.add_buses();
        schema::BoardSetup::Bus& bus = *setup.mutable_buses(controller);
        bus.set_bitrate(run.rates(node.buses[place]).nominal);
        bus.set_data_bitrate(run.rates(node.buses[place]).data);
        if (place < chip.can_rx.size()) bus.set_receive_pin(chip.can_rx[place].index());
    }
}

schema::BoardSetup::SerialUse serial_use(const RunSpec& run, const NodeSpec& node) {
    if (node.board.chip.has_fixed_baud) return schema::BoardSetup::fixed;
    return has_serial_wires(run, node) ? schema::BoardSetup::wires : schema::BoardSetup::console;
}

}  // namespace

bool has_serial_wires(const RunSpec& run, const NodeSpec& node) {
    if (run.messages->wires().empty() || node.wires_on_bus()) return false;
    const auto needs_port = [&](const MessageInfo& wire) {
        return wire.node && run.bench.nodes[*wire.node].name == node.name &&
               (!wire.is_mapped() || node.through_map) &&
               std::ranges::count(node.board.chip.pinned_wires, wire.id.raw()) == 0;
    };
    return std::ranges::any_of(run.messages->wires(), needs_port) || image_of(node).is_marked();
}

schema::BoardSetup board_setup(const RunSpec& run, const NodeSpec& node) {
    const Image image = image_of(node);
    std::vector<std::uint8_t> flash = flash_contents(run, node);
    flash.resize(memory_of(node).flash, 0xFF);
    schema::BoardSetup setup;
    setup.set_flash(flash.data(), flash.size());
    setup.set_model(static_cast<std::uint32_t>(node.board.model));
    setup.set_number(static_cast<std::uint32_t>(node.number));
    describe_buses(run, node, setup);
    setup.set_baud(node.board.baud);
    setup.set_serial_use(serial_use(run, node));
    setup.add_symbol_files(symbol_file_of(image_path(node)));
    if (image.is_application()) {
        setup.add_symbol_files(shipped_image("bootloader", node.board.model));
    } else {
        setup.set_vector_table(image.address);
    }
    describe_chip(node.board.chip, setup);
    if (const auto& port = node.board.debugging.gdb_port) setup.set_gdb_port(*port);
    setup.set_coverage_folder(node.board.debugging.coverage_folder);
    return setup;
}

std::uint32_t fastest_emulated_bitrate(const RunSpec& run) {
    std::uint32_t fastest = 0;
    for (const NodeSpec& node : run.bench.nodes) {
        if (node.placement != Placement::emulated) continue;
        for (const BusIndex bus : node.buses) fastest = std::max(fastest, run.rates(bus).nominal);
    }
    return fastest;
}

std::string lcov_of(const std::filesystem::path& coverage_folder) {
    schema::EmulatorRequest request;
    schema::EmulatorReply reply;
    request.set_lcov_of(coverage_folder);
    EmulatorProcess{}.exchange(request, reply);
    return reply.lcov();
}

EmulatorProcess::EmulatorProcess(bool realtime) {
    const std::filesystem::path program = product_prefix() / "bin/liftbench-emulator";
    if (!exists(program)) {
        throw UserError{
            "emulated nodes need liftbench-emulator, which was not built; install "
            "the packages libunicorn-dev and libdw-dev, and build again"};
    }
    fcntl(requests_.write.get(), F_SETFL, O_NONBLOCK);
    process_ = std::make_unique<ChildProcess>(
        std::vector<std::string>{program, "--serve"}, ".", ChildProcess::Environment{},
        ChildProcess::Start::checked, requests_.read.get(), replies_.write.get());
    replies_.write = {};
    if (!realtime) core_.emplace(process_->pid());
}

// While gdb holds a board, only the user can end the wait.
void EmulatorProcess::await_reply() const {
    constexpr int patience_ms = 100;
    pollfd reply{replies_.read.get(), POLLIN, 0};
    while (debugged_ && poll(&reply, 1, patience_ms) <= 0) {
        if (interrupt_caught()) throw UserError{"the run was interrupted while it waited for gdb"};
    }
}

void EmulatorProcess::exchange(const schema::EmulatorRequest& request,
                               schema::EmulatorReply& reply) {
    if (core_) core_->take_turn();
    const bool asked = stream_.write(request);
    if (asked) await_reply();
    if (asked && stream_.read(reply)) {
        if (!reply.refusal().empty()) throw UserError{reply.refusal()};
        for (const std::uint32_t port : reply.gdb_ports()) {
            debugged_ = true;
            fmt::print(stderr, "waiting for gdb: target remote 127.0.0.1:{}\n", port);
        }
        return;
    }
    std::string said = process_->ending(1s).value_or("stopped answering");
    process_->read_output([&](std::string_view line) { said += "; " + printable(line); }, true);
    throw std::runtime_error{"the emulator " + said};
}

}  // namespace liftbench::bench
