#include "board_targets.hpp"

#include <sstream>

#include <liftbench/bench/flash/contents.hpp>
#include <liftbench/can_db/core/isotp.hpp>
#include <liftbench/can_db/core/slcan.hpp>
#include <liftbench/firmware/boot/updater.hpp>

#include "support/files.hpp"

namespace liftbench::fuzz {
namespace {

/// Stops the program if the updater touches the bootloader, or a cell that is not erased.
struct GuardedFlash final : board::Flash {
    GuardedFlash() : Flash{board::f103_map} {}

    board::Bytes read(std::uint32_t address, std::uint32_t size) const override {
        return std::span{memory}.subspan(address - board::flash_start, size);
    }

    bool erase(std::uint32_t page) override {
        if (page < map.application_start || page % map.page_size != 0) std::abort();
        std::fill_n(&memory.at(page - board::flash_start), map.page_size, 0xFF);
        return true;
    }

    bool program(std::uint32_t address, board::Bytes bytes) override {
        for (const std::uint8_t byte : bytes) {
            if (std::exchange(memory.at(address++ - board::flash_start), byte) != 0xFF)
                std::abort();
        }
        return true;
    }

    std::vector<std::uint8_t> memory = std::vector<std::uint8_t>(0x10000);
};

}  // namespace

bool image(const std::string& input) {
    return test::error_of([&] {
               bench::parse_image(input, bench::ChipMemory::of(board::Model::blue_pill), {});
           }) == "no error";
}

std::vector<std::string> image_seeds() {
    const std::string binary = std::string{"\0\x50\0\x20\x09\0\0\x08", 8} + std::string(56, '\0');
    std::vector<std::string> seeds{binary, ":020000040800F2\n:400000000050002009000008" +
                                               std::string(112, '0') + "3F\n:00000001FF\n"};
    if (const auto elf = bench::shipped_image("bootloader", board::Model::blue_pill); exists(elf))
        seeds.push_back(
            (std::ostringstream{} << std::ifstream{elf, std::ios::binary}.rdbuf()).str());
    return seeds;
}

bool bootloader(const std::string& input) {
    GuardedFlash flash;
    board::Updater updater{flash};
    std::array<std::uint8_t, board::uds::longest_request> buffer{};
    IsoTp link{FrameId::standard(1), buffer};
    LineSplitter<32> lines;
    for (const char byte : input) {
        const std::optional<std::string_view> line = lines.feed(byte);
        const std::optional<Frame> frame = line ? parse_slcan(*line) : std::nullopt;
        if (const board::Bytes request = frame ? link.receive(*frame, 0s) : board::Bytes{};
            !request.empty())
            updater.answer(request);
        while (link.next_frame(0s)) {
        }
    }
    return flash.has_application();
}

std::vector<std::string> bootloader_seeds() {
    return {
        "t0013021002\rt00181008340014080028\rt0013210009\r"
        "t0018100B360131323334\rt0016213536373839\rt00120137\r"
        "t0018100831010202CBF4\rt0013213926\r"};
}

}  // namespace liftbench::fuzz
