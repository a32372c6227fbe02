#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "emulator/stm32g4/fdcan.hpp"
#include "emulator/stm32g4/fdcan_registers.hpp"

namespace liftbench::emulator::stm32g4 {

using namespace fdcan;

bool FdCan::is_queue() const { return has_bit(reg(txbc), tfqm); }

// A queue tells neither its level nor its oldest element.
std::uint32_t FdCan::transmit_status() const {
    constexpr unsigned tfqf = 21;
    const Fifo& fifo = queues_.to_send;
    if (!is_queue())
        return (depth - fifo.level) | fifo.get << 8 | fifo.put() << 16 |
               as_bit(fifo.level == depth, tfqf);
    const auto first_free = static_cast<std::uint32_t>(std::countr_one(reg(txbrp)));
    return first_free % depth << 16 | as_bit(first_free == depth, tfqf);
}

// Without FDOE or BRSE, the controller sends a frame in the plainer format.
void FdCan::request(std::uint32_t buffers) {
    const std::string& name = transceiver_.name();
    if (control_has(cce))
        return chip_.note(name + "_TXBAR ignores a write while CCE is set in CCCR");
    if (clock().hz() == 0)
        review_at_ = std::min(review_at_, chip_.now() + CanTransceiver::time_to_set_up);
    const unsigned first = queues_.to_send.put();
    for (unsigned step = 0; step < depth; ++step) {
        const unsigned buffer = (first + step) % depth;
        if (!has_bit(buffers, buffer)) continue;
        if (has_bit(reg(txbrp), buffer) || (!is_queue() && buffer != queues_.to_send.put())) {
            chip_.note(
                fmt::format("{0} loses a frame: its Tx buffer is pending, or not the one that "
                            "TFQPI in {0}_TXFQS names",
                            name));
            continue;
        }
        const unsigned word = part_ + MessageRam::tx_buffers + buffer * MessageRam::element_size;
        if (!shared_.ram.written[word]) {
            chip_.note(
                fmt::format("{} sends from 0x{:08X} in its message RAM, which was never written",
                            name, MessageRam::base + 4 * word));
        }
        BusFrame frame = shared_.ram.frame_at(word);
        if (frame.fd && !control_has(fdoe)) {
            chip_.note(name +
                       " sends an FD frame as a classic one, since FDOE is clear in its CCCR");
            frame = BusFrame::from(frame.classic());
        }
        frame.switches_bitrate = frame.switches_bitrate && control_has(brse);
        queues_.requests[buffer] = {frame, ++tickets_, shared_.ram.words.at(word + 1)};
        reg(txbrp) |= 1U << buffer;
        for (const std::uint32_t offset : {txbto, txbcf}) reg(offset) &= ~(1U << buffer);
        if (!is_queue()) ++queues_.to_send.level;
    }
    loop_back_next();
}

// A queue sends the lowest ID first, and of equal ones that in the lowest buffer.
std::vector<unsigned> FdCan::pending_in_order() const {
    std::vector<unsigned> order;
    for (unsigned step = 0; step < depth; ++step) {
        const unsigned buffer = (queues_.to_send.get + step) % depth;
        if (has_bit(reg(txbrp), buffer)) order.push_back(buffer);
    }
    if (is_queue()) {
        std::ranges::sort(order, {}, [this](unsigned buffer) {
            return std::pair{queues_.requests[buffer].frame.id.arbitration_key(), buffer};
        });
    }
    return order;
}

void FdCan::cancel_what_can_be() {
    for (unsigned buffer = 0; reg(txbcr) >> buffer != 0; ++buffer) {
        if (has_bit(reg(txbcr), buffer) && queues_.on_wire != buffer) finish(buffer, false);
    }
}

// A frame that went out although it was cancelled has its bit in both TXBTO and TXBCF.
void FdCan::finish(unsigned buffer, bool sent) {
    constexpr unsigned wants_event = 23;
    const std::uint32_t own = 1U << buffer;
    const bool cancelled = !sent || (reg(txbcr) & own) != 0;
    reg(txbrp) &= ~own;
    reg(txbcr) &= ~own;
    reg(txbto) |= sent ? own : 0;
    reg(txbcf) |= cancelled ? own : 0;
    reg(ir) |= as_bit(sent && (reg(txbtie) & own) != 0, tc) |
               as_bit(cancelled && (reg(txbcie) & own) != 0, tcf);
    Fifo& fifo = queues_.to_send;
    while (fifo.level > 0 && !has_bit(reg(txbrp), fifo.get)) {
        fifo.drop_oldest();
        reg(ir) |= as_bit(fifo.level == 0, tfe);
    }
    changed();
    const Request& done = queues_.requests[buffer];
    if (!sent || !has_bit(done.second_word, wants_event)) return;
    if (const std::optional<unsigned> place = add_to(queues_.events, tefn)) {
        const std::uint32_t type = cancelled || control_has(dar) ? 2 : 1;
        shared_.ram.put_header(part_ + MessageRam::events + 2 * *place, done.frame,
                               (done.second_word & 0xFF000000) | type << 22 | time_stamp());
    }
}

void FdCan::settle(std::vector<Offer>& offers) {
    std::ranges::copy(queues_.looped_to_bus, std::back_inserter(offers));
    if (loops_back()) return;
    cancel_what_can_be();
    if (reg(txbrp) == 0 || !reaches_bus(true)) return;
    for (const unsigned buffer : pending_in_order()) {
        const Request& each = queues_.requests[buffer];
        if (const auto why = each.frame.fd ? fd_trouble(each.frame, true) : std::nullopt)
            return chip_.fail(*why);
        offers.push_back({each.ticket, each.frame, control_has(dar)});
    }
}

void FdCan::send_started(std::uint32_t ticket) {
    for (unsigned buffer = 0; buffer < depth && !loops_back(); ++buffer) {
        if (queues_.requests[buffer].ticket == ticket) queues_.on_wire = buffer;
    }
}

// The bus does not say what an error was, so each counts as a missing acknowledgement.
void FdCan::send_ended(std::uint32_t ticket, Ending ending) {
    constexpr std::uint32_t ack_error = 3;
    if (ending == Ending::error) {
        reg(psr) = (reg(psr) & ~7U) | ack_error;
        reg(ir) |= 1U << pea;
        changed();
    }
    if (ending == Ending::sent) {
        transceiver_.clear_trouble();
        note_frame_passed();
        std::erase_if(queues_.looped_to_bus,
                      [&](const Offer& each) { return each.ticket == ticket; });
    }
    for (unsigned buffer = 0; buffer < depth && !loops_back(); ++buffer) {
        if (!has_bit(reg(txbrp), buffer) || queues_.requests[buffer].ticket != ticket) continue;
        if (queues_.on_wire == buffer) queues_.on_wire.reset();
        if (ending == Ending::sent || control_has(dar)) finish(buffer, ending == Ending::sent);
        if (ending == Ending::sent || !control_has(dar)) return;
        chip_.note_state(transceiver_.name() +
                         " gave up a frame after one try, because DAR is set in its CCCR");
    }
}

// In loop-back mode the controller hears only itself, and needs no acknowledgement.
void FdCan::loop_back_next() {
    if (!loops_back() || joined_at_ == never || queues_.on_wire || clock().hz() == 0) return;
    const std::vector<unsigned> order = pending_in_order();
    if (order.empty()) return;
    queues_.on_wire = order.front();
    const BusFrame& frame = queues_.requests[order.front()].frame;
    const auto rounded = [](double rate) { return static_cast<std::uint32_t>(std::ceil(rate)); };
    queues_.looped_back_at =
        chip_.now() + frame_time(frame, {rounded(bitrate()), rounded(data_bitrate())});
    if (on_bus() && queues_.looped_to_bus.size() < depth && reaches_bus(true) &&
        !(frame.fd && fd_trouble(frame, false)))
        queues_.looped_to_bus.push_back({++tickets_, frame});
}

void FdCan::finish_loop_back() {
    queues_.looped_back_at = never;
    if (const std::optional<unsigned> buffer = std::exchange(queues_.on_wire, std::nullopt)) {
        filter(queues_.requests[*buffer].frame);
        finish(*buffer, true);
    }
}

}  // namespace liftbench::emulator::stm32g4
