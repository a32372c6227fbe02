#include <linux/can.h>
#include <linux/can/error.h>

#include <liftbench/bench/bus/bus_error.hpp>

namespace liftbench::bench {

// linux/can/error.h gives the meaning of each byte.
BusFrame BusError::socketcan_frame() const {
    std::uint32_t classes = CAN_ERR_FLAG;
    Payload data{};
    if (cause == Cause::unacknowledged) {
        classes |= CAN_ERR_ACK | CAN_ERR_BUSERROR;
    } else if (cause != Cause::none) {
        classes |= CAN_ERR_PROT | CAN_ERR_BUSERROR;
        data[2] =
            cause == Cause::cut_short ? CAN_ERR_PROT_STUFF : CAN_ERR_PROT_BIT | CAN_ERR_PROT_TX;
    }
    if (enters(ErrorState::passive)) {
        data[1] = counters.transmit >= ErrorCounters::passive_from ? CAN_ERR_CRTL_TX_PASSIVE
                                                                   : CAN_ERR_CRTL_RX_PASSIVE;
    }
    if (enters(ErrorState::active)) data[1] = CAN_ERR_CRTL_ACTIVE;
    if (data[1] != 0) classes |= CAN_ERR_CRTL;
    if (before == ErrorState::bus_off) classes |= CAN_ERR_RESTARTED;
    if (enters(ErrorState::bus_off)) {
        classes |= CAN_ERR_BUSOFF;
    } else {
        classes |= CAN_ERR_CNT;
        data[6] = static_cast<std::uint8_t>(counters.transmit);
        data[7] = static_cast<std::uint8_t>(counters.receive);
    }
    return BusFrame::from({FrameId::from_raw(classes), CAN_ERR_DLC, data}, bus);
}

}  // namespace liftbench::bench
