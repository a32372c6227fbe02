#include "can.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include <liftbench/firmware/board/bit_timing.hpp>

#include "registers.hpp"
#include "ring.hpp"
#include "system.hpp"

namespace liftbench::stm32 {
namespace {

struct Ending {
    std::uint8_t mailbox;
    bool sent;
};

using Words = std::array<std::uint32_t, 2>;

Ring<Frame, 32> frames_in;
Ring<Ending, 4> endings;

static_assert(board::IdWord::extended == BxCan::ide && board::IdWord::remote == BxCan::rtr);

void connect_can_pins() {
    rcc().apb2enr.set(Rcc::afioen | Rcc::iopben);
    rcc().apb1enr.set(Rcc::canen);
    afio().mapr.write(Afio::can_on_pb8_pb9);  // its debug bits cannot be read back
    gpio_b().configure(8, Gpio::pulled_input);
    gpio_b().configure(9, Gpio::alternate_output);
}

void set_filters(std::span<const board::FilterSet::Filter> filters) {
    const std::uint32_t used = bit(filters.size()) - 1;
    BxCan& can = bxcan();
    can.fmr.set(BxCan::finit);
    can.fs1r.write(used);  // 32 bits wide; from reset they are masks, for FIFO 0
    for (std::size_t i = 0; i < filters.size(); ++i) {
        can.banks[i].r1.write(filters[i].id);
        can.banks[i].r2.write(filters[i].mask);
    }
    can.fa1r.write(used);
    can.fmr.clear(BxCan::finit);
}

}  // namespace

extern "C" void can_rx0_handler() {
    BxCan& can = bxcan();
    // Until a release is through, the count still has that frame.
    for (std::uint32_t fifo = can.rf0r.read(); (fifo & BxCan::fmp) != 0; fifo = can.rf0r.read()) {
        if ((fifo & BxCan::rfom) != 0) continue;
        Frame frame{
            board::IdWord::id_in(can.rx[0].ir.read()),
            static_cast<std::uint8_t>(std::min<std::uint32_t>(can.rx[0].dtr.read() & 0xF, 8))};
        std::uint64_t data = std::uint64_t{can.rx[0].dhr.read()} << 32 | can.rx[0].dlr.read();
        if (frame.length < 8) data &= (std::uint64_t{1} << 8 * frame.length) - 1;
        if (!frame.id.is_remote()) frame.data = std::bit_cast<Payload>(data);
        can.rf0r.write(BxCan::rfom);
        frames_in.push(frame);
    }
    wake();
}

extern "C" void can_tx_handler() {
    const std::uint32_t status = bxcan().tsr.read();
    for (std::uint8_t mailbox = 0; mailbox < 3; ++mailbox) {
        const std::uint32_t flags = status >> 8 * mailbox;
        if ((flags & BxCan::rqcp) == 0) continue;
        bxcan().tsr.write(BxCan::rqcp << 8 * mailbox);
        endings.push({mailbox, (flags & BxCan::txok) != 0});
    }
    wake();
}

bool Can::start(std::uint32_t clock_hz, std::uint32_t bitrate, const board::FilterSet& filters) {
    const std::optional<board::BitTiming> timing = board::bit_timing(clock_hz, bitrate);
    if (!timing) return false;
    connect_can_pins();
    BxCan& can = bxcan();
    can.mcr.write(BxCan::inrq);  // which also ends its sleep
    while (!can.msr.has(BxCan::inak)) {
    }
    can.btr.write((timing->after - 1) << 24 | (timing->after - 1) << 20 |
                  (timing->before - 1) << 16 | (timing->prescaler - 1));
    set_filters(filters.filters());
    can.ier.write(BxCan::tmeie | BxCan::fmpie0);
    enable_interrupt(Irq::can_tx);
    enable_interrupt(Irq::can_rx0);
    can.mcr.write(BxCan::abom);
    return true;
}

void Can::fill_mailboxes() {
    while (const Frame* next = queue_.best()) {
        // Of two frames with one ID the chip sends that in the lower mailbox, not the older.
        if (std::ranges::any_of(slots_, [&](const Slot& slot) {
                return slot.full && slot.entry.frame.id == next->id;
            }))
            return;
        const auto* free = std::ranges::find(slots_, false, &Slot::full);
        if (free != slots_.end()) {
            load(static_cast<std::size_t>(free - slots_.begin()));
            continue;
        }
        const auto [best, worst] = std::ranges::minmax_element(
            slots_, {}, [](const Slot& slot) { return slot.entry.key; });
        if (next->id.arbitration_key() < best->entry.key && !worst->recalled) {
            worst->recalled = true;
            bxcan().tsr.write(BxCan::abrq << 8 * (worst - slots_.begin()));
        }
        return;
    }
}

void Can::load(std::size_t mailbox) {
    slots_[mailbox] = {queue_.take(), true};
    const Frame& frame = slots_[mailbox].entry.frame;
    const auto words = std::bit_cast<Words>(frame.data);
    BxCan::Mailbox& registers = bxcan().tx[mailbox];
    registers.dtr.write(frame.length);
    registers.dlr.write(words[0]);
    registers.dhr.write(words[1]);
    registers.ir.write(board::IdWord::of(frame.id) | BxCan::txrq);
}

std::optional<Frame> Can::next_sent() {
    while (const std::optional<Ending> ending = endings.pop()) {
        Slot& slot = slots_[ending->mailbox];
        slot.full = false;
        if (ending->sent) return slot.entry.frame;
        queue_.put_back(slot.entry);
    }
    return std::nullopt;
}

std::optional<Frame> Can::next_received() { return frames_in.pop(); }

std::uint8_t Can::transmit_errors() { return static_cast<std::uint8_t>(bxcan().esr.read() >> 16); }

std::uint8_t Can::receive_errors() { return static_cast<std::uint8_t>(bxcan().esr.read() >> 24); }

}  // namespace liftbench::stm32
