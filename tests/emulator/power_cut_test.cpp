// The real bootloader on an emulated chip, updated by the real client while its power fails.

#include <cstdlib>
#include <cstring>
#include <map>
#include <random>
#include <set>

#include <emulator/board.hpp>
#include <gmock/gmock.h>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/flash/contents.hpp>
#include <liftbench/bench/flash/uds_client.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/firmware/board/uds.hpp>

#include "emulator/new_flash.hpp"
#include "support/lift_run.hpp"

namespace liftbench::emulator {
namespace {

using bench::Image;
using Bytes = std::vector<std::uint8_t>;

/// One board on a bus of its own, in virtual time.
class Desk final : public bench::BlockingBus {
public:
    Desk(Bytes contents, board::Model model)
        : flash{std::move(contents)}, board{flash, {{.model = model}}} {
        board.start(ResetCause::power);
    }

    Time now() override { return board.now(); }

    bool send(const Frame& frame) override {
        pass(frame);
        if (board.running() && !lose()) board.can().receive(BusFrame::from(frame));
        return true;
    }

    std::optional<Frame> receive(Time deadline) override {
        for (; now() < deadline; board.run_until(std::min(deadline, now() + 200us))) {
            if (!board.running()) continue;
            offers_.clear();
            board.can().settle(offers_);
            if (offers_.empty()) continue;
            board.can().send_started(offers_[0].ticket);
            pass(offers_[0].frame.classic());
            board.can().send_ended(offers_[0].ticket, CanController::Ending::sent);
            if (!lose()) return offers_[0].frame.classic();
        }
        return std::nullopt;
    }

    Bytes flash;
    Board board;
    std::function<bool()> lose = [] { return false; };

private:
    void pass(const Frame& frame) {
        board.run_until(now() + bit_times(frame_bits(frame), 250'000));
    }

    std::vector<CanController::Offer> offers_;
};

/// Two pages that start the watchdog and then hang, as the worst of applications would.
Image two_pages(unsigned seed, board::Family family) {
    const board::MemoryMap& map = board::map_of(family);
    const std::vector<std::uint32_t> words{0x20001000, map.application_start + 9,
                                           0xF64C4802,  // ldr r0, =IWDG_KR
                                           0x600141CC,  // movw r1, #0xCCCC; str r1, [r0]
                                           0xE7FDBF30,  // wfi; b back
                                           0x40003000};
    Image image{map.application_start, Bytes(std::size_t{2} * map.page_size), family};
    std::ranges::generate(image.bytes, [random = std::minstd_rand{seed}]() mutable {
        return static_cast<std::uint8_t>(random());
    });
    std::memcpy(image.bytes.data(), words.data(), 4 * words.size());
    return image;
}

struct PowerCut : testing::TestWithParam<board::Model> {
    PowerCut() { node.board.model = model; }

    /// The board has `before`, and is to get `after` with another configuration.
    void prepare(const Image& before, const Image& after) {
        image = after;
        page = bench::config_page_of(run, node);
        start = bootloader_contents({.number = 1, .model = model});
        start.resize(bench::facts_of(model).flash_size, 0xFF);
        Desk desk{start, model};
        bench::LiftRun other = run;
        other.building.layout.floor_height_mm += 100;
        update(desk, before, bench::config_page_of(other.finished(), node));
        old_image = before;
        start = desk.flash;

        Desk whole{start, model};
        whole.board.cuts_power = [this](const FlashOperation& operation) {
            operations.push_back(operation);
            return false;
        };
        update(whole, image, page);
        expect_updated(whole);
    }

    static void update(Desk& desk, const Image& application, const Bytes& config) {
        bench::UdsClient{desk, 1}.update(application, config, [](std::size_t, std::size_t) {});
    }

    static bool holds(const Desk& desk, std::uint32_t address, board::Bytes bytes) {
        return std::ranges::equal(
            std::span{desk.flash}.subspan(address - board::flash_start, bytes.size()), bytes);
    }

    /// Whether the core is in the application once the bootloader has had its time.
    bool starts(Desk& desk) const {
        desk.board.start(ResetCause::power);
        desk.board.run_until(desk.now() + 200ms);
        return std::stoul(desk.board.place(), nullptr, 16) >= map.application_start;
    }

    void expect_updated(Desk& desk) const {
        EXPECT_TRUE(holds(desk, map.application_start, image.bytes));
        EXPECT_TRUE(holds(desk, map.config_page, page));
        EXPECT_TRUE(starts(desk));
        EXPECT_EQ(desk.board.failure(), std::nullopt);
    }

    void cut_at(std::size_t chosen) {
        SCOPED_TRACE(testing::Message{} << "operation " << chosen << " at " << std::hex
                                        << operations[chosen].address);
        Desk desk{start, model};
        for (std::size_t i = 0; i < chosen % 7; ++i)
            desk.board.start(ResetCause::power);  // another tear
        desk.board.cuts_power = [&, seen = std::size_t{0}](const FlashOperation&) mutable {
            return seen++ == chosen;
        };
        EXPECT_THROW(update(desk, image, page), UserError);
        ASSERT_FALSE(desk.board.running());
        ASSERT_EQ(desk.board.failure(), std::nullopt);
        if (starts(desk)) {
            EXPECT_TRUE(holds(desk, map.application_start, image.bytes) ||
                        holds(desk, map.application_start, old_image.bytes));
        }
        update(desk, image, page);
        expect_updated(desk);
    }

    board::Model model = GetParam();
    const board::MemoryMap& map = board::map_of(family_of(model));
    bench::RunSpec run = bench::resolve(bench::of_lift({.bench = "emulated"}));
    bench::NodeSpec& node = run.bench.nodes[0];
    Image image;
    Image old_image;
    Bytes page;
    Bytes start;
    std::vector<FlashOperation> operations;
    std::minstd_rand random{1};
};

TEST_P(PowerCut, AtEachEraseEachWriteOfTheRecordAndThreeWritesOfEachPageLeavesABoardThatRecovers) {
    prepare(two_pages(1, family_of(model)), two_pages(2, family_of(model)));
    std::set<std::size_t> points;
    std::map<std::uint32_t, std::vector<std::size_t>> writes;
    for (std::size_t i = 0; i < operations.size(); ++i) {
        const std::uint32_t page_address = operations[i].address / map.page_size * map.page_size;
        if (operations[i].erase || page_address == map.record_page) {
            points.insert(i);
        } else {
            writes[page_address].push_back(i);
        }
    }
    EXPECT_EQ(points.size(), 5U + (12 + map.write_size - 1) / map.write_size);
    EXPECT_EQ(writes.size(), 4U);  // both configuration pages too
    for (const auto& [address, all] : writes)
        points.insert({all.front(), all.back(), all[1 + random() % (all.size() - 2)]});
    for (const std::size_t point : points) cut_at(point);
}

TEST_P(PowerCut, AtRandomPointsOfTheRealImageLeavesABoardThatRecovers) {
    const char* const wanted = std::getenv("POWER_CUTS");
    const Image reference = bench::image_of(node);
    prepare(reference, reference);
    for (int left = wanted != nullptr ? std::stoi(wanted) : 1; left > 0; --left)
        cut_at(random() % operations.size());
}

TEST_P(PowerCut, IsNotNeededForLostFramesToBeMadeGood) {
    prepare(two_pages(1, family_of(model)), two_pages(2, family_of(model)));
    for (const int lost : {1, 5, 30, 100, 250, 370, 375}) {
        Desk desk{start, model};
        desk.board.run_until(700ms);
        desk.lose = [&, seen = 0]() mutable { return ++seen == lost; };
        update(desk, image, page);
        expect_updated(desk);
    }
}

TEST_P(PowerCut, ABootloaderDoesNotStartAnApplicationWithOneBitChanged) {
    prepare(two_pages(1, family_of(model)), two_pages(2, family_of(model)));
    Desk desk{start, model};
    EXPECT_TRUE(starts(desk));
    desk.flash[map.application_start - board::flash_start + 2047] ^= 1;
    EXPECT_FALSE(starts(desk));
}

INSTANTIATE_TEST_SUITE_P(OnEachChip, PowerCut,
                         testing::Values(board::Model::nucleo_f103rb, board::Model::nucleo_g474re),
                         [](const auto& each) {
                             return std::string{bench::name_of(family_of(each.param))};
                         });

}  // namespace
}  // namespace liftbench::emulator
