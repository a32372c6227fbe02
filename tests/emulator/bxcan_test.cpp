// The model of the CAN controller, by its registers.

#include <gmock/gmock.h>

#include "emulator/chip_fixture.hpp"

namespace liftbench::emulator {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Can : BareChip {
    Can() {
        store(0x40021018, 0x05);
        store(0x4002101C, 1U << 25);
        store(0x40010804, 0x444B4444);
        set(0x00, 0x03);  // INRQ, with SLEEP still set
        pass(20us);
        set(0x1C, 0x001C0001);  // 250 kbit/s from 8 MHz
        set(0x20C, 1);
        set(0x240, 0);
        set(0x244, 0);
        set(0x21C, 1);
        set(0x200, 0);
    }

    void set(std::uint32_t offset, std::uint32_t value) { store(0x40006400 + offset, value); }
    std::uint32_t get(std::uint32_t offset) { return load(0x40006400 + offset); }

    void join(std::uint32_t mcr = 0) {
        set(0x00, mcr);
        pass(1ms);
    }

    void request(std::uint32_t mailbox, std::uint32_t id) {
        set(0x180 + 16 * mailbox, id << 21 | 1);
    }

    std::vector<std::uint32_t> offered() {
        offers.clear();
        chip->can[0]->settle(offers);
        std::vector<std::uint32_t> ids;
        ids.reserve(offers.size());
        for (const CanController::Offer& offer : offers) ids.push_back(offer.frame.id.number());
        return ids;
    }

    std::vector<std::uint32_t> drain() {
        std::vector<std::uint32_t> ids;
        for (; (get(0x0C) & 3) != 0; set(0x0C, 0x20)) ids.push_back(get(0x1B0) >> 21);
        return ids;
    }

    void receive(std::initializer_list<std::uint32_t> ids) {
        for (const std::uint32_t id : ids) chip->can[0]->receive({FrameId::standard(id)});
    }

    std::vector<CanController::Offer> offers;
};

TEST_F(Can, LeavesInitialisationOnlyAfterElevenBits) {
    set(0x00, 0);
    pass(43us);
    EXPECT_EQ(get(0x04) & 3, 1U);
    pass(1us);
    EXPECT_EQ(get(0x04) & 3, 0U);
}

TEST_F(Can, OffersItsMailboxesByIdOrWithTxfpByAge) {
    join();
    request(2, 0x300);
    request(0, 0x200);
    request(1, 0x100);
    EXPECT_THAT(offered(), ElementsAre(0x100, 0x200, 0x300));
    set(0x00, 0x04);
    EXPECT_THAT(offered(), ElementsAre(0x300, 0x200, 0x100));
}

TEST_F(Can, AbortsAFrameUnlessItIsOnTheWire) {
    join();
    request(0, 0x100);
    request(1, 0x200);
    offered();
    chip->can[0]->send_started(offers[0].ticket);
    set(0x08, 0x8080);
    EXPECT_THAT(offered(), ElementsAre(0x100));
    chip->can[0]->send_ended(offers[0].ticket, CanController::Ending::sent);
    EXPECT_EQ(get(0x08), 0x1C000103U);
}

TEST_F(Can, HoldsThreeFramesAndThenOverwritesTheLastUnlessLocked) {
    join();
    receive({1, 2, 3, 4, 5});
    EXPECT_EQ(get(0x0C), 0x1BU);
    EXPECT_THAT(drain(), ElementsAre(1, 2, 5));
    EXPECT_THAT(notes, Contains(HasSubstr("overran")));
    set(0x00, 0x08);
    receive({1, 2, 3, 4, 5});
    EXPECT_THAT(drain(), ElementsAre(1, 2, 3));
}

TEST_F(Can, FiltersByListsAndMasksOfSixteenBits) {
    set(0x200, 1);
    set(0x20C, 0);
    set(0x204, 1);
    set(0x240, 0x101U << 21 | 0x100U << 5);
    set(0x244, 0x103U << 21 | 0x102U << 5);
    set(0x248, 0x7F0U << 21 | 0x200U << 5);
    set(0x24C, 0xFFFFFFFF);
    set(0x21C, 3);
    set(0x200, 0);
    join();
    receive({0x0FF, 0x20F, 0x104, 0x103, 0x210});
    EXPECT_EQ(get(0x1B4) >> 8, 4U);
    EXPECT_THAT(drain(), ElementsAre(0x20F, 0x103));
}

TEST_F(Can, StaysBusOffWithoutAbomUntilItIsInitialisedAgain) {
    join();
    request(0, 0x100);
    chip->can[0]->count_errors(256, 0);
    chip->can[0]->count_errors(0, 0);
    EXPECT_THAT(offered(), IsEmpty());
    EXPECT_EQ(get(0x18) & 7, 7U);
    join(0x01);
    join(0x40);
    EXPECT_THAT(offered(), IsEmpty());
    pass(5ms);  // 128 times 11 bits
    EXPECT_THAT(offered(), ElementsAre(0x100));
    chip->can[0]->count_errors(256, 0);
    chip->can[0]->count_errors(0, 0);
    EXPECT_THAT(offered(), ElementsAre(0x100));
}

TEST_F(Can, InLoopBackHearsOnlyItselfAndShowsOnTheBusUnlessSilent) {
    set(0x1C, 0x401C0001);
    join();
    request(0, 0x123);
    receive({0x7});
    EXPECT_THAT(offered(), ElementsAre(0x123));
    EXPECT_THAT(drain(), IsEmpty());
    pass(250us);
    EXPECT_THAT(drain(), ElementsAre(0x123));
    EXPECT_EQ(get(0x08) & 3, 3U);
    chip->can[0]->send_ended(offers[0].ticket, CanController::Ending::sent);

    join(0x01);
    set(0x1C, 0xC01C0001);
    join();
    request(0, 0x124);
    pass(250us);
    EXPECT_THAT(offered(), IsEmpty());
    EXPECT_THAT(drain(), ElementsAre(0x124));
    EXPECT_FALSE(chip->can[0]->on_bus());
}

TEST_F(Can, InSilentModeListensAndSendsNothing) {
    set(0x1C, 0x801C0001);
    join();
    request(0, 0x123);
    receive({0x7});
    EXPECT_THAT(offered(), IsEmpty());
    EXPECT_THAT(drain(), ElementsAre(0x7));
}

TEST_F(Can, WakesFromSleepByItselfOnlyWithAwum) {
    join(0x02);
    receive({1});
    pass(1ms);
    EXPECT_EQ(get(0x04) & 0xB, 0xAU);
    join(0x22);
    receive({1});
    pass(1ms);
    receive({2});
    EXPECT_THAT(drain(), ElementsAre(2));
}

TEST_F(Can, WarnsOfASamplePointBelowSeventyPercent) {
    set(0x1C, 0x003A0001);  // 12 of 16 quanta
    join();
    EXPECT_THAT(notes, testing::Not(Contains(HasSubstr("sample point"))));
    join(0x01);
    set(0x1C, 0x00490001);  // 11 of 16
    join();
    EXPECT_THAT(notes, Contains(HasSubstr("sample point is at 68.8%")));
}

}  // namespace
}  // namespace liftbench::emulator
