#pragma once

#include <cstdint>

namespace liftbench::emulator::tim {

inline constexpr std::uint32_t cr1 = 0x00, cr2 = 0x04, smcr = 0x08, dier = 0x0C, sr = 0x10;
inline constexpr std::uint32_t egr = 0x14, ccmr1 = 0x18, ccmr2 = 0x1C, ccer = 0x20, cnt = 0x24;
inline constexpr std::uint32_t psc = 0x28, arr = 0x2C, rcr = 0x30, ccr1 = 0x34, bdtr = 0x44;
inline constexpr std::uint32_t dcr = 0x48, dmar = 0x4C;

// A newer timer has these, and its DCR and DMAR elsewhere.
inline constexpr std::uint32_t ecr = 0x58, tisel = 0x5C, af1 = 0x60, or1 = 0x68;
inline constexpr std::uint32_t newer_dcr = 0x3DC, newer_dmar = 0x3E0;
inline constexpr unsigned uifremap = 11, bkine = 0;

constexpr std::uint32_t ccr(unsigned channel) { return ccr1 + 4 * channel; }
constexpr bool is_ccr(std::uint32_t offset) { return offset >= ccr1 && offset < bdtr; }

// The positions of bits. Those of SR hold for EGR and DIER too.
inline constexpr unsigned cen = 0, udis = 1, urs = 2, opm = 3, dir = 4, arpe = 7;      // CR1
inline constexpr unsigned ccpc = 0, ccds = 3, ti1s = 7, ois1 = 8;                      // CR2
inline constexpr unsigned ece = 14, etp = 15;                                          // SMCR
inline constexpr unsigned uif = 0, cc1if = 1, comif = 5, tif = 6, bif = 7, cc1of = 9;  // SR
inline constexpr unsigned ocpe = 3, occe = 7;                    // a channel's byte of CCMR
inline constexpr unsigned cce = 0, ccp = 1, ccne = 2, ccnp = 3;  // a channel's bits of CCER
inline constexpr unsigned ossi = 10, bke = 12, bkp = 13, aoe = 14, moe = 15;  // BDTR

// SMS. The encoder's modes are 1 to 3.
inline constexpr unsigned reset_mode = 4, gated_mode = 5, trigger_mode = 6, external_clock = 7;
constexpr unsigned slave_mode(std::uint32_t smcr_value) { return smcr_value & 7; }
constexpr bool is_encoder(unsigned mode) { return mode >= 1 && mode <= 3; }

// TS. The other timers are 0 to 3, and from 8 up.
inline constexpr unsigned ti1_edges = 4, ti1 = 5, ti2 = 6, etr = 7;
constexpr unsigned trigger_choice(std::uint32_t smcr_value) {
    return (smcr_value >> 4 & 7) | (smcr_value >> 17 & 0x18);
}

// MMS
inline constexpr unsigned on_reset = 0, on_enable = 1, on_update = 2, on_compare = 3, on_oc1ref = 4;

// OCxM
inline constexpr unsigned set_on_match = 1, clear_on_match = 2, toggle = 3, forced_low = 4;
inline constexpr unsigned forced_high = 5, pwm1 = 6, pwm2 = 7;

// The pins after the four channels'.
inline constexpr unsigned etr_pin = 4, break_pin = 5, ch1n_pin = 6;

}  // namespace liftbench::emulator::tim
