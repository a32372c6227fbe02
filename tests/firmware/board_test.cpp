// The parts of the board's firmware that need no chip.

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <liftbench/firmware/board/bit_timing.hpp>
#include <liftbench/firmware/board/filter_set.hpp>
#include <liftbench/firmware/board/page_head.hpp>
#include <liftbench/firmware/boot/updater.hpp>

namespace liftbench::board {
namespace {

using testing::ElementsAre;
using Vector = std::vector<std::uint8_t>;

TEST(BitTiming, IsExactAndSamplesNearSevenEighthsAtTheUsualRates) {
    for (const std::uint32_t rate :
         {10'000U, 50'000U, 125'000U, 200'000U, 250'000U, 500'000U, 800'000U, 1'000'000U}) {
        const BitTiming timing = bit_timing(36'000'000, rate).value();
        const std::uint32_t quanta = 1 + timing.before + timing.after;
        EXPECT_EQ(timing.prescaler * quanta * rate, 36'000'000U);
        EXPECT_NEAR((1.0 + timing.before) / quanta, 0.875, 0.02);
        EXPECT_LE(timing.before, 16U);
    }
    EXPECT_FALSE(bit_timing(36'000'000, 987'000));
}

bool lets_through(const FilterSet& set, FrameId id) {
    return std::ranges::any_of(set.filters(), [&](auto filter) {
        return ((IdWord::of(id) ^ filter.id) & filter.mask) == 0;
    });
}

RC_GTEST_PROP(FilterSet, LetsAnyMixOfFormatsThrough, (const std::vector<std::uint32_t>& numbers)) {
    FilterSet set;
    std::vector<FrameId> ids;
    for (const std::uint32_t number : numbers) {
        const FrameId id =
            number % 2 == 0 ? FrameId::standard(number / 8 % 0x800) : FrameId::extended(number / 8);
        ids.push_back(number % 8 < 2 ? id.as_remote() : id);
        set.add(ids.back());
        RC_ASSERT(IdWord::id_in(IdWord::of(ids.back())) == ids.back());
    }
    RC_ASSERT(set.filters().size() <= 14U);
    RC_ASSERT(std::ranges::all_of(ids, [&](FrameId id) { return lets_through(set, id); }));
}

TEST(FilterSet, KeepsStandardIdsExactWhileItHasBanks) {
    FilterSet set;
    set.add(FrameId::standard(0x100));
    set.add(FrameId::standard(0x103));
    EXPECT_TRUE(lets_through(set, FrameId::standard(0x103)));
    EXPECT_FALSE(lets_through(set, FrameId::standard(0x101)));
    EXPECT_FALSE(lets_through(set, FrameId::standard(0x100).as_remote()));
    EXPECT_FALSE(lets_through(set, FrameId::extended(0x100U << 18)));
}

RC_GTEST_PROP(FilterSet, LetsEveryIdThroughWithFourteenBanks,
              (const std::vector<std::uint16_t>& ids)) {
    FilterSet set;
    for (const std::uint32_t id : ids) set.add(FrameId::extended(id));
    RC_ASSERT(set.filters().size() <= 14U);
    const auto passes = [&](std::uint32_t id) { return lets_through(set, FrameId::extended(id)); };
    RC_ASSERT(std::ranges::all_of(ids, passes));
    RC_ASSERT(!passes(0x10000));
}

Vector sample_page() {
    const std::array controllers{ControllerId{ControllerKind::door, 1}};
    const std::array periods{DeclaredPeriod{FrameId::extended(0x0A01), 100ms},
                             DeclaredPeriod{FrameId::extended(0x0F00), never}};
    Vector page(config_room);
    page.resize(ConfigPage::write(page,
                                  {.number = 7, .model = Model::blue_pill, .wires = WirePath::bus},
                                  {.layout = {8, 5000, {0xFD, 0x43}},
                                   .ratings = {5000, 250, 50, 1000, 0, 80, 100, 14000, true},
                                   .controllers = controllers,
                                   .periods = periods})
                    .size());
    return page;
}

TEST(ConfigPage, GivesABoardWithoutAPlantItsBusAndNothingElse) {
    Vector page(config_room);
    page.resize(write_plantless_page(page, {.bitrate = 500'000, .number = 7}, "body"));
    const std::optional<ConfigPage> opened = ConfigPage::open(page);
    if (!opened) FAIL();
    EXPECT_TRUE(opened->is_plantless());
    EXPECT_STREQ(opened->buses().all[0].name, "body");
    EXPECT_EQ(opened->identity().bitrate, 500'000U);
    firmware::Arena none{std::span<std::byte>{}};
    const firmware::Config config = opened->config(none).value_or(firmware::Config{});
    EXPECT_EQ(config.node_number, 7);
    EXPECT_EQ(config.layout.floors, 0);
    EXPECT_TRUE(config.controllers.empty());
}

// Boards hold such pages, so this must open in every later version.
TEST(ConfigPage, ReadsAndWritesVersionOne) {
    const Vector stored{
        0x4C, 0x42, 0x43, 0x46, 0x01, 0x00, 0x66, 0x00, 0x90, 0xD0, 0x03, 0x00, 0x00, 0x08, 0x07,
        0x00, 0x07, 0x01, 0x01, 0x00, 0xFD, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x43, 0x00,
        0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x88, 0x13, 0x00, 0x00, 0x88, 0x13, 0x00, 0x00, 0xFA,
        0x00, 0x00, 0x00, 0x32, 0x00, 0x00, 0x00, 0xE8, 0x03, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
        0x50, 0x00, 0x00, 0x00, 0x64, 0x00, 0x00, 0x00, 0xB0, 0x36, 0x00, 0x00, 0x08, 0x01, 0x00,
        0x00, 0x00, 0x00, 0x00, 0x00, 0x01, 0x00, 0x02, 0x00, 0x02, 0x01, 0x01, 0x0A, 0xA0, 0x86,
        0x01, 0x00, 0x00, 0x0F, 0xFF, 0xFF, 0xFF, 0xFF, 0x1C, 0x00, 0x54, 0x17};
    EXPECT_EQ(sample_page(), stored);
    const ConfigPage page = ConfigPage::open(stored).value();
    EXPECT_EQ(page.identity().bitrate, 250'000U);
    alignas(8) std::array<std::byte, 64> memory{};
    firmware::Arena arena{memory};
    const firmware::Config config = page.config(arena).value();
    Vector again(config_room);
    EXPECT_TRUE(std::ranges::equal(ConfigPage::write(again, page.identity(), config), stored));
    EXPECT_EQ(config.node_number, 7);
    EXPECT_EQ(config.periods[1].period, never);
}

TEST(ConfigPage, IsRefusedWithAnyBitChanged) {
    for (std::size_t bit = 0; bit < 8 * sample_page().size(); ++bit) {
        Vector page = sample_page();
        page[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
        EXPECT_FALSE(ConfigPage::open(page)) << bit;
    }
}

struct Update : testing::Test, Flash {
    Update() : Flash{f103_map} {}

    Bytes read(std::uint32_t address, std::uint32_t size) const override {
        return std::span{memory}.subspan(address - flash_start, size);
    }
    bool erase(std::uint32_t page) override {
        EXPECT_GE(page, map.application_start);
        std::fill_n(&memory.at(page - flash_start), map.page_size, 0xFF);
        return true;
    }
    bool program(std::uint32_t address, Bytes bytes) override {
        for (const std::uint8_t byte : bytes)
            EXPECT_EQ(std::exchange(memory.at(address++ - flash_start), byte), 0xFF);
        return true;
    }

    Vector ask(const Vector& request) {
        const uds::Answer answer = updater.answer(request);
        return {answer.bytes().begin(), answer.bytes().end()};
    }

    const Vector download_nine{0x34, 0, 0x14, 0x08, 0x00, 0x28, 0x00, 9};
    Vector memory = Vector(0x10000);
    Updater updater{*this};
};

TEST_F(Update, VouchesForAnApplicationOnlyWhenAllOfItHasTheRightCrc) {
    EXPECT_THAT(ask(download_nine), ElementsAre(0x7F, 0x34, 0x7F));
    ask({0x10, 0x02});
    EXPECT_THAT(ask(download_nine), ElementsAre(0x74, 0x20, 0x04, 0x02));
    EXPECT_THAT(ask({0x36, 1, '1', '2', '3', '4'}), ElementsAre(0x76, 1));
    EXPECT_THAT(ask({0x36, 1, '1', '2', '3', '4'}), ElementsAre(0x76, 1));
    EXPECT_THAT(ask({0x36, 3, '5', '6'}), ElementsAre(0x7F, 0x36, 0x73));
    EXPECT_THAT(ask({0x37}), ElementsAre(0x7F, 0x37, 0x24));
    EXPECT_THAT(ask({0x36, 2, '5', '6', '7', '8', '9', '0'}), ElementsAre(0x7F, 0x36, 0x71));
    ask({0x36, 2, '5', '6', '7', '8', '9'});
    EXPECT_THAT(ask({0x37}), ElementsAre(0x77));
    EXPECT_THAT(ask({0x31, 1, 2, 2, 0xCB, 0xF4, 0x39, 0x27}), ElementsAre(0x71, 1, 2, 2, 1));
    EXPECT_FALSE(has_application());
    EXPECT_THAT(ask({0x31, 1, 2, 2, 0xCB, 0xF4, 0x39, 0x26}), ElementsAre(0x71, 1, 2, 2, 0));
    EXPECT_TRUE(has_application());
}

TEST_F(Update, RefusesTheBootloadersOwnPagesAndTooMuchBeforeErasing) {
    ask({0x10, 0x02});
    EXPECT_THAT(ask({0x34, 0, 0x14, 0x08, 0, 0, 0, 9}), ElementsAre(0x7F, 0x34, 0x31));
    EXPECT_THAT(ask({0x34, 0, 0x24, 0x08, 0, 0x28, 0, 0xCC, 0x01}), ElementsAre(0x7F, 0x34, 0x31));
    ask({0x34, 0, 0x14, 0x08, 0, 0xFC, 0, 2});
    EXPECT_THAT(ask({0x36, 1, 'n', 'o'}), ElementsAre(0x7F, 0x36, 0x31));
    EXPECT_EQ(memory, Vector(0x10000));
}

}  // namespace
}  // namespace liftbench::board
