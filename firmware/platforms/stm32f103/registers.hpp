#pragma once

// The registers of the STM32F103 that the drivers use, named as in its reference manual, RM0008.

#include "shared_registers.hpp"

namespace liftbench::stm32 {

struct Rcc {
    Register cr, cfgr, cir, apb2rstr, apb1rstr, ahbenr, apb2enr, apb1enr, bdcr, csr;

    static constexpr std::uint32_t hseon = bit(16), hserdy = bit(17), hsebyp = bit(18);
    static constexpr std::uint32_t pllon = bit(24), pllrdy = bit(25);
    static constexpr std::uint32_t sw_hse = 1, sw_pll = 2, sws = 3 << 2, sws_pll = 2 << 2,
                                   ppre1_half = 4 << 8;
    static constexpr std::uint32_t pllsrc_hse = bit(16);
    static constexpr std::uint32_t pllmul(std::uint32_t times) { return (times - 2) << 18; }
    static constexpr std::uint32_t afioen = bit(0), iopaen = bit(2), iopben = bit(3);
    static constexpr std::uint32_t iopcen = bit(4), tim1en = bit(11), usart1en = bit(14);  // APB2
    static constexpr std::uint32_t tim2_to_4en = 7, usart2en = bit(17), canen = bit(25);   // APB1
    static constexpr std::uint32_t rmvf = bit(24), pinrstf = bit(26), porrstf = bit(27);
    static constexpr std::uint32_t sftrstf = bit(28), iwdgrstf = bit(29);
};
inline Rcc& rcc() { return at<Rcc>(0x40021000); }

struct FlashInterface {
    Register acr, keyr, optkeyr, sr, cr, ar;

    static constexpr std::uint32_t two_wait_states = 2, prftbe = bit(4);
    static constexpr std::uint32_t key1 = 0x45670123, key2 = 0xCDEF89AB;
    static constexpr std::uint32_t bsy = bit(0), pgerr = bit(2), wrprterr = bit(4), eop = bit(5);
    static constexpr std::uint32_t pg = bit(0), per = bit(1), strt = bit(6), lock = bit(7);
};
inline FlashInterface& flash_interface() { return at<FlashInterface>(0x40022000); }

struct Gpio {
    std::array<Register, 2> cr;
    Register idr, odr, bsrr;

    // CNF and MODE together.
    static constexpr std::uint32_t slow_output = 0x2, floating_input = 0x4, pulled_input = 0x8;
    static constexpr std::uint32_t alternate_output = 0xB;

    /// `high` is an output's level, or chooses the pull-up.
    void configure(unsigned pin, std::uint32_t mode, bool high = true) {
        bsrr.write(bit(high ? pin : pin + 16));
        cr[pin / 8].replace(0xFU << pin % 8 * 4, mode << pin % 8 * 4);
    }
};

/// Ports A to C, from 0.
inline Gpio& gpio(unsigned port) { return at<Gpio>(0x40010800 + 0x400 * port); }

struct Afio {
    Register evcr, mapr;

    static constexpr std::uint32_t can_on_pb8_pb9 = 2 << 13;
};
inline Afio& afio() { return at<Afio>(0x40010000); }

struct Usart {
    Register sr, dr, brr, cr1;

    static constexpr std::uint32_t ore = bit(3), rxne = bit(5), txe = bit(7);
    static constexpr std::uint32_t re = bit(2), te = bit(3), rxneie = bit(5), txeie = bit(7);
    static constexpr std::uint32_t ue = bit(13);

    std::uint32_t status() const { return sr.read(); }
    /// This also ends an overrun.
    char take() const { return static_cast<char>(dr.read()); }
    void put(char byte) { dr.write(static_cast<std::uint8_t>(byte)); }
};
inline Usart& usart1() { return at<Usart>(0x40013800); }
inline Usart& usart2() { return at<Usart>(0x40004400); }

struct BxCan {
    struct Mailbox {
        Register ir, dtr, dlr, dhr;
    };
    struct Bank {
        Register r1, r2;
    };

    Register mcr, msr, tsr, rf0r, rf1r, ier, esr, btr;
    std::array<std::uint32_t, 88> gap0;
    std::array<Mailbox, 3> tx;
    std::array<Mailbox, 2> rx;
    std::array<std::uint32_t, 12> gap1;
    Register fmr, fm1r, gap2, fs1r, gap3, ffa1r, gap4, fa1r;
    std::array<std::uint32_t, 8> gap5;
    std::array<Bank, 14> banks;

    static constexpr std::uint32_t inrq = bit(0), abom = bit(6), inak = bit(0);
    static constexpr std::uint32_t rqcp = bit(0), txok = bit(1), abrq = bit(7);  // 8 bits a mailbox
    static constexpr std::uint32_t fmp = 3, rfom = bit(5);
    static constexpr std::uint32_t tmeie = bit(0), fmpie0 = bit(1);
    static constexpr std::uint32_t txrq = bit(0), rtr = bit(1), ide = bit(2);
    static constexpr std::uint32_t finit = bit(0);
};
static_assert(offsetof(BxCan, tx) == 0x180 && offsetof(BxCan, fmr) == 0x200 &&
              offsetof(BxCan, banks) == 0x240);
inline BxCan& bxcan() { return at<BxCan>(0x40006400); }

}  // namespace liftbench::stm32
