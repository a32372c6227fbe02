#pragma once

#include <cstdint>

namespace liftbench::emulator::stm32g4::adc {

inline constexpr std::uint32_t isr = 0x00, ier = 0x04, cr = 0x08, cfgr = 0x0C, cfgr2 = 0x10;
inline constexpr std::uint32_t smpr1 = 0x14, tr1 = 0x20, sqr1 = 0x30, dr = 0x40, jsqr = 0x4C;
inline constexpr std::uint32_t ofr1 = 0x60, jdr1 = 0x80, awd2cr = 0xA0, difsel = 0xB0, gcomp = 0xC0;

// ISR
inline constexpr unsigned adrdy = 0, eosmp = 1, eoc = 2, eos = 3, ovr = 4, jeoc = 5, jeos = 6;
inline constexpr unsigned awd1 = 7;
// CR. The injected group's start and stop bits follow the regular group's.
inline constexpr unsigned aden = 0, addis = 1, adstart = 2, adstp = 4, advregen = 28, deeppwd = 29;
inline constexpr unsigned adcal = 31;
// CFGR
inline constexpr unsigned dmaen = 0, ovrmod = 12, cont = 13, autdly = 14, align = 15, discen = 16;
inline constexpr unsigned jdiscen = 20, awd1sgl = 22, awd1en = 23, jauto = 25, jqdis = 31;
// CFGR2
inline constexpr unsigned gain_compensation = 16;

// The common registers, and the bits of CCR.
inline constexpr std::uint32_t csr = 0x0, ccr = 0x8, cdr = 0xC;
inline constexpr unsigned vrefen = 22, vsensesel = 23, vbatsel = 24;
inline constexpr std::uint32_t mdma = 0xC000;

}  // namespace liftbench::emulator::stm32g4::adc
