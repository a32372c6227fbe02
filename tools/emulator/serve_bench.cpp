#include <algorithm>
#include <deque>
#include <utility>

#include <liftbench/bench/images/emulator_link.hpp>

#include "board.hpp"
#include "programs.hpp"

namespace liftbench::emulator {
namespace {

class ServedBoard {
public:
    explicit ServedBoard(const schema::BoardSetup& setup)
        : flash_{setup.flash().begin(), setup.flash().end()},
          board_{flash_,
                 {.bitrate = setup.bitrate(),
                  .baud = setup.baud(),
                  .model = static_cast<board::Model>(setup.model())},
                 {setup.symbol_files().begin(), setup.symbol_files().end()}} {}

    void apply(const schema::BoardInput& input) {
        using Input = schema::BoardInput;
        board_.run_until(Time{input.time_ns()});
        if (input.kind() == Input::start) {
            failure_told_ = false;
            return board_.start(static_cast<ResetCause>(input.number()));
        }
        if (input.kind() == Input::power_off) {
            offers_.clear();
            return board_.power_off();
        }
        if (!board_.running()) return;
        BxCan& can = board_.can();
        switch (input.kind()) {
        case Input::frame: return can.receive(bench::frame_in(input));
        case Input::send_started: return can.send_started(input.number());
        case Input::sent: return can.send_ended(input.number(), BxCan::Ending::sent);
        case Input::send_failed: return can.send_ended(input.number(), BxCan::Ending::error);
        case Input::outranked:
            return can.send_ended(input.number(), BxCan::Ending::lost_arbitration);
        case Input::counters:
            return can.count_errors(input.number() >> 16, input.number() & 0xFFFF);
        case Input::serial: return board_.serial().send(input.text(), Time{input.time_ns()});
        default: return;
        }
    }

    void finish(Time until, schema::BoardReport& report) {
        board_.run_until(until);
        std::swap(offers_, told_);
        offers_.clear();
        if (board_.running()) board_.can().settle(offers_);
        report.set_offers_changed(offers_ != told_);
        for (std::size_t i = 0; i < offers_.size() && report.offers_changed(); ++i) {
            schema::BoardOffer& offer = *report.add_offers();
            bench::put_frame(offer, offers_[i].frame);
            offer.set_ticket(offers_[i].ticket);
            offer.set_once(offers_[i].once);
        }
        if (!board_.serial().from_board.empty())
            report.set_serial(std::exchange(board_.serial().from_board, {}));
        report.set_on_bus(board_.running() && board_.can().on_bus());
        report.set_wake_ns(board_.next_wake().count());
        for (std::string& note : board_.take_notes()) report.add_notes(std::move(note));
        report.set_watchdog_bit(board_.take_watchdog_bite());
        const std::optional<std::string>& failure = board_.failure();
        if (!failure || std::exchange(failure_told_, true)) return;
        report.set_failure(*failure);
        report.set_beyond_model(board_.beyond_model());
    }

    std::string activity() const { return board_.activity(); }

private:
    std::vector<std::uint8_t> flash_;
    Board board_;
    std::vector<BxCan::Offer> offers_;
    std::vector<BxCan::Offer> told_;
    bool failure_told_ = false;
};

}  // namespace

void serve_bench(int requests, int replies) {
    bench::MessageStream stream{requests, replies};
    std::deque<ServedBoard> boards;
    schema::EmulatorRequest request;
    schema::EmulatorReply reply;
    while (stream.read(request)) {
        reply.Clear();
        for (const schema::BoardSetup& setup : request.setups()) boards.emplace_back(setup);
        for (const schema::BoardStep& step : request.steps()) {
            ServedBoard& board = boards.at(step.board());
            for (const schema::BoardInput& input : step.inputs()) board.apply(input);
            board.finish(Time{step.until_ns()}, *reply.add_reports());
        }
        if (request.has_activity_of())
            reply.set_activity(boards.at(request.activity_of()).activity());
        if (!stream.write(reply)) return;
    }
}

}  // namespace liftbench::emulator
