#include <utility>

#include <liftbench/bench/bus/lone_line.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>

namespace liftbench::bench {
namespace {

/// What follows the acknowledge slot in a good frame: its delimiter, the end and the intermission.
constexpr int bits_after_acknowledge = 1 + 7 + intermission_bits;

}  // namespace

BusFrame offered_frame(Endpoint& endpoint, BusIndex bus) {
    const Frame& offer = *endpoint.offer();
    return offer.length == Endpoint::ask_for_whole ? *endpoint.whole_offer()
                                                   : BusFrame::from(offer, bus);
}

LoneLine::LoneLine(sim::Simulator& simulator, BitRates rates, ErrorConfinement& confinement,
                   Endpoint& endpoint, EndpointIndex place)
    : simulator_{simulator},
      rates_{rates},
      confinement_{confinement},
      endpoint_{endpoint},
      place_{place},
      alarm_{simulator, sim::Phase::arbitration, [this] { advance(); }} {
    set_may_hold_back(false);
    endpoint.attach(*this);
    alarm_.set(simulator.now());
}

Endpoint& LoneLine::release() {
    alarm_.cancel();
    if (std::exchange(sending_, false)) endpoint_.send_ended(SendResult::failed);
    return endpoint_;
}

void LoneLine::request_arbitration() {
    if (!alarm_.pending()) alarm_.set(simulator_.now());
}

// Each attempt is a frame up to its acknowledge slot, and then an error frame and a pause.
void LoneLine::advance() {
    const auto state = [&] { return confinement_.counters(place_).state(); };
    if (std::exchange(sending_, false)) {
        confinement_.frame_unacknowledged(place_);
        const int pause = state() == ErrorState::passive ? suspend_transmission_bits : 0;
        alarm_.set_after(bit_times(error_frame_bits + intermission_bits + pause, rates_.nominal));
        return endpoint_.send_ended(SendResult::failed);
    }
    if (std::exchange(recovering_, false)) confinement_.recover(place_);
    if (state() == ErrorState::bus_off) {
        recovering_ = true;
        return alarm_.set_after(confinement_.recovery_time());
    }
    if (endpoint_.offer() == nullptr) return;
    alarm_.set_after(frame_time(offered_frame(endpoint_, 0), rates_) -
                     bit_times(bits_after_acknowledge, rates_.nominal));
    sending_ = true;
    endpoint_.send_started();
}

}  // namespace liftbench::bench
