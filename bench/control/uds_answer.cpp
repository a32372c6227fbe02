#include <cstdint>
#include <vector>

#include <liftbench/bench/control/uds_answer.hpp>

namespace liftbench::bench {

UdsAnswer::UdsAnswer(const step::Uds& uds) : response_{uds.address.response, uds.address.bus} {
    const std::vector<std::uint8_t> pending{0x7F, uds.request.front(), 0x78};
    reassembler_ = isotp_reassembler({[this, pending](const Transfer& whole) {
                                          if (whole.data != pending)
                                              bytes_.assign(whole.data.begin(), whole.data.end());
                                      },
                                      [](const Transfer& /*part*/, std::string_view /*cause*/) {}});
}

void UdsAnswer::take(Time time, const BusFrame& frame) {
    if (bytes_.empty() && frame.bus_id() == response_ && frame.length > 0)
        reassembler_->take({frame, time});
}

}  // namespace liftbench::bench
