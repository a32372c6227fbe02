#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <liftbench/can_db/core/isotp.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/log/candump_line.hpp>
#include <liftbench/can_db/host/transfers/transfer.hpp>
#include <liftbench/can_db/host/transfers/uds_names.hpp>

#include "log_harness.hpp"
#include "support/pick.hpp"

namespace liftbench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Whole transfers as `ID#DATA`, and the causes of broken ones.
struct Reassembled {
    explicit Reassembled(decltype(j1939_reassembler) make)
        : reassembler{make(
              {[this](const Transfer& transfer) {
                   append_hex(all.emplace_back(hex_id(transfer.head.id) + '#'), transfer.data);
               },
               [this](const Transfer&, std::string_view cause) { all.emplace_back(cause); }})} {}

    /// Each line is one of candump's, or just its frame.
    Lines of(const Lines& lines) const {
        for (const std::string& line : lines) {
            LogFrame frame;
            read_candump_line(line, frame);
            reassembler->take(frame);
        }
        reassembler->end();
        return all;
    }

    Lines all;
    std::unique_ptr<Reassembler> reassembler;
};

Lines j1939_of(const Lines& lines) { return Reassembled{j1939_reassembler}.of(lines); }
Lines isotp_of(const Lines& lines) { return Reassembled{isotp_reassembler}.of(lines); }

const std::string announce = "1CECFF21#200F0003FFCAFE00";
const std::string request = "1CEC3021#100F0003FF00EF00";
const std::string fifteen = "111111111111112222222222222233";

std::string packet(const std::string& addresses, int number) {
    return fmt::format("1CEB{}#0{}{}", addresses, number,
                       std::string(14, static_cast<char>('0' + number)));
}

TEST(J1939Transfers, AreKeptApartBySourceDestinationAndChannel) {
    EXPECT_THAT(
        j1939_of({announce, request, "1CECFF22#20090002FFCAFE00", "1CEC2130#110301FFFF00EF00",
                  packet("FF21", 1), packet("3021", 1), packet("FF22", 1),
                  "can1 " + packet("FF21", 3), packet("FF22", 2), packet("FF21", 2),
                  packet("3021", 2), packet("3021", 3), packet("FF21", 3)}),
        ElementsAre("1CFECA22#111111111111112222", "1CEF3021#" + fifteen, "1CFECA21#" + fifteen));
}

TEST(J1939Transfers, TakePacketsThatAreSentAgain) {
    EXPECT_THAT(j1939_of({request, packet("3021", 1), packet("3021", 3),
                          "1CEC2130#110202FFFF00EF00", packet("3021", 2), packet("3021", 3)}),
                ElementsAre("1CEF3021#" + fifteen));
    EXPECT_THAT(j1939_of({request, "1CEB3021#0100000000000000", packet("3021", 2),
                          packet("3021", 1), packet("3021", 3)}),
                ElementsAre("1CEF3021#" + fifteen));
}

TEST(J1939Transfers, ThatLackAPacketAreNeverPassedOn) {
    const std::string first = packet("FF21", 1);
    EXPECT_THAT(j1939_of({announce, first, packet("FF21", 3)}),
                ElementsAre("packet 3 comes in place of 2"));
    EXPECT_THAT(j1939_of({request, packet("3021", 1), "1CEC2130#110202FFFFCAFE00",
                          packet("3021", 2), packet("3021", 3)}),
                ElementsAre(HasSubstr("another message")));
    EXPECT_THAT(j1939_of({announce, first, announce}),
                ElementsAre("another begins", "the input ends"));
    EXPECT_THAT(j1939_of({announce, "1CEBFF21#011111"}), ElementsAre("packet 1 is too short"));
    EXPECT_THAT(j1939_of({"1CECFF21#200F0002FFCAFE00"}), ElementsAre("2 packets are announced"));
    EXPECT_THAT(j1939_of({request, "1CEC2130#FF03FFFFFF00EF00", packet("3021", 1)}),
                ElementsAre(HasSubstr("reason 3")));
    EXPECT_THAT(j1939_of({"(1) " + announce, "(1.1) " + first, "(3) " + packet("FF21", 2),
                          "(3.1) " + packet("FF21", 3)}),
                ElementsAre(HasSubstr("overdue")));
}

TEST(IsoTpTransfers, AreWhatTwoEndsSendEachOther) {
    EXPECT_TRUE(rc::check([] {
        std::vector<std::uint8_t> message(static_cast<std::size_t>(pick(1, 300)));
        for (std::uint8_t& byte : message) byte = static_cast<std::uint8_t>(pick(0, 255));
        std::array<std::uint8_t, 300> buffer{};
        std::array ends{IsoTp{FrameId::standard(0x7E0), {}},
                        IsoTp{FrameId::standard(0x7E8), buffer}};
        Reassembled heard{isotp_reassembler};
        ends[0].send(message);
        for (std::size_t turn = 0; turn < 200; ++turn) {
            const std::optional<Frame> frame = ends.at(turn % 2).next_frame(turn * 1ms);
            if (!frame) continue;
            ends.at(1 - turn % 2).receive(*frame, turn * 1ms);
            RC_ASSERT(heard.reassembler->take(LogFrame::from(0s, "a", *frame)));
        }
        std::string expected = "7E0#";
        append_hex(expected, message);
        RC_ASSERT(heard.of({}) == Lines{expected});
    }));
}

TEST(IsoTpTransfers, UseTheLongFormsOfCanFd) {
    EXPECT_THAT(isotp_of({"7E0##00009112233445566778899AA", "7E0##010000000000A112233445566",
                          "7E0##021778899AA55"}),
                ElementsAre("7E0#112233445566778899", "7E0#112233445566778899AA"));
    EXPECT_THAT(isotp_of({"7E0#1000FFFFFFFF1122"}), ElementsAre(HasSubstr("1 MiB")));
}

TEST(IsoTpTransfers, ThatLackAFrameAreNeverPassedOn) {
    const std::string first = "7E8#1010112233445566";
    EXPECT_THAT(isotp_of({first, "7E8#2211223344556677", "7E8#2111223344556677"}),
                ElementsAre("frame 2 comes in place of 1"));
    EXPECT_THAT(isotp_of({first, "7E8#211122", "7E8#2211223344556677"}),
                ElementsAre("frame 1 is too short"));
    const std::string late = "(9) 7E8#2177";
    EXPECT_THAT(isotp_of({"(1) " + first, late}), ElementsAre(HasSubstr("overdue")));
    EXPECT_THAT(isotp_of({"(1) 7E8#1007112233445566", "(8) 7E0#310000", late}),
                ElementsAre("7E8#11223344556677"));
    EXPECT_THAT(isotp_of({first, "7E8#013E", "7E8#0711"}), ElementsAre("another begins", "7E8#3E"));
}

TEST(Uds, NamesServicesAndNegativeCodes) {
    const auto words = [](const std::vector<std::uint8_t>& message) -> std::string {
        const std::optional<UdsMeaning> uds = uds_meaning(message);
        return uds ? fmt::format("{}/{}/{}", uds->service, uds->kind, uds->code) : "none";
    };
    EXPECT_EQ(words({0x22, 0xF1, 0x90}), "ReadDataByIdentifier/request/");
    EXPECT_EQ(words({0xC5, 1}), "ControlDTCSetting/response/");
    EXPECT_EQ(words({0x41, 0x0D}), "OBD service 01/response/");
    EXPECT_EQ(words({0x7F, 0x27, 0x35}), "SecurityAccess/negative response/invalidKey");
    EXPECT_EQ(words({0x7F, 0xBA, 0xF0}), "service BA/negative response/code F0");
    EXPECT_EQ(words({0x7F}), "none");
}

}  // namespace
}  // namespace liftbench
