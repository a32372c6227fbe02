#pragma once

#include <cstdint>

namespace liftbench::emulator::stm32g4::fdcan {

inline constexpr std::uint32_t dbtp = 0x0C, test = 0x10, rwd = 0x14, cccr = 0x18, nbtp = 0x1C;
inline constexpr std::uint32_t tscc = 0x20, tscv = 0x24, tocc = 0x28, ecr = 0x40, psr = 0x44;
inline constexpr std::uint32_t tdcr = 0x48, ir = 0x50, ie = 0x54, ils = 0x58, ile = 0x5C;
inline constexpr std::uint32_t rxgfc = 0x80, xidam = 0x84, hpms = 0x88, rxf0s = 0x90, rxf0a = 0x94;
inline constexpr std::uint32_t rxf1s = 0x98, rxf1a = 0x9C, txbc = 0xC0, txfqs = 0xC4, txbrp = 0xC8;
inline constexpr std::uint32_t txbar = 0xCC, txbcr = 0xD0, txbto = 0xD4, txbcf = 0xD8;
inline constexpr std::uint32_t txbtie = 0xDC, txbcie = 0xE0, txefs = 0xE4, txefa = 0xE8;
inline constexpr std::uint32_t ckdiv = 0x100;

// CCCR
inline constexpr unsigned init = 0, cce = 1, restricted = 2, csa = 3, csr = 4, mon = 5, dar = 6;
inline constexpr unsigned test_mode = 7, fdoe = 8, brse = 9, niso = 15;
// IR. Each of the three FIFOs has three flags: a new element, full, and an element lost.
inline constexpr unsigned rf0n = 0, rf1n = 3, hpm = 6, tc = 7, tcf = 8, tfe = 9, tefn = 10;
inline constexpr unsigned tsw = 13, ep = 17, pea = 21;

inline constexpr unsigned lbck = 4, tdc = 23, tfqm = 24;
inline constexpr unsigned tx_pin = 0, rx_pin = 1;

/// A bit's time quanta, from either of the two timing registers.
struct BitTiming {
    std::uint32_t prescaler, before_sample, after_sample;

    static BitTiming nominal(std::uint32_t word) {
        return {(word >> 16 & 0x1FF) + 1, (word >> 8 & 0xFF) + 2, (word & 0x7F) + 1};
    }
    static BitTiming data(std::uint32_t word) {
        return {(word >> 16 & 0x1F) + 1, (word >> 8 & 0x1F) + 2, (word >> 4 & 0xF) + 1};
    }
    std::uint32_t ticks() const { return prescaler * (before_sample + after_sample); }
    double sample_point() const { return 1.0 * before_sample / (before_sample + after_sample); }
};

}  // namespace liftbench::emulator::stm32g4::fdcan
