#pragma once

// The registers of the STM32G474 that the drivers use, named as in its reference manual, RM0440.

#include "shared_registers.hpp"

namespace liftbench::stm32 {

template <std::size_t Words>
using Gap = std::array<std::uint32_t, Words>;

struct Rcc {
    Register cr, icscr, cfgr, pllcfgr;
    Gap<14> gap0;
    Register ahb1enr, ahb2enr, ahb3enr, gap1, apb1enr1, apb1enr2, apb2enr;
    Gap<9> gap2;
    Register ccipr, gap3, bdcr, csr;

    static constexpr std::uint32_t hsion = bit(8), hsirdy = bit(10), hseon = bit(16);
    static constexpr std::uint32_t hserdy = bit(17), pllon = bit(24), pllrdy = bit(25);
    static constexpr std::uint32_t sw_hsi = 1, sw_pll = 3, sws = 3 << 2, hpre_half = 8 << 4;
    static constexpr std::uint32_t pllsrc_hsi = 2, pllsrc_hse = 3, pllqen = bit(20);
    static constexpr std::uint32_t pllq_quarter = 1 << 21, pllren = bit(24);  // R halves from reset
    static constexpr std::uint32_t pllm(std::uint32_t divisor) { return (divisor - 1) << 4; }
    static constexpr std::uint32_t plln(std::uint32_t times) { return times << 8; }
    static constexpr std::uint32_t gpioaen = bit(0), gpioben = bit(1), gpiocen = bit(2);  // AHB2
    static constexpr std::uint32_t dac1en = bit(16), dac2en = bit(17);
    static constexpr std::uint32_t tim2_to_4en = 7, usart2en = bit(17), fdcanen = bit(25);  // APB1
    static constexpr std::uint32_t pwren = bit(28), tim1en = bit(11);  // APB1, and APB2
    static constexpr std::uint32_t usart2sel = 3 << 2, fdcansel = 3 << 24, fdcansel_pll = 1 << 24;
    static constexpr std::uint32_t rmvf = bit(23), pinrstf = bit(26), sftrstf = bit(28);
    static constexpr std::uint32_t porrstf = bit(27), iwdgrstf = bit(29);  // the first is BORRSTF

    /// A peripheral may be used only two cycles after it has got its clock.
    static void enable(Register& gates, std::uint32_t bits) {
        gates.set(bits);
        gates.read();
    }
};
static_assert(offsetof(Rcc, ahb1enr) == 0x48 && offsetof(Rcc, csr) == 0x94);
inline Rcc& rcc() { return at<Rcc>(0x40021000); }

struct Power {
    Register cr1, cr2, cr3;
    Gap<29> gap;
    Register cr5;

    static constexpr std::uint32_t ucpd1_dbdis = bit(14), r1mode = bit(8);
};
static_assert(offsetof(Power, cr5) == 0x80);
inline Power& pwr() { return at<Power>(0x40007000); }

struct FlashInterface {
    Register acr, pdkeyr, keyr, optkeyr, sr, cr, eccr;

    static constexpr std::uint32_t latency = 0xF, prften = bit(8), icen = bit(9), dcen = bit(10);
    static constexpr std::uint32_t key1 = 0x45670123, key2 = 0xCDEF89AB;
    static constexpr std::uint32_t all_flags = 0xC3FB, bsy = bit(16);
    static constexpr std::uint32_t pg = bit(0), per = bit(1), bker = bit(11), strt = bit(16);
    static constexpr std::uint32_t lock = bit(31), eccd = bit(31);
};
inline FlashInterface& flash_interface() { return at<FlashInterface>(0x40022000); }

struct Gpio {
    Register moder, otyper, ospeedr, pupdr, idr, odr, bsrr, lckr;
    std::array<Register, 2> afr;

    static constexpr std::uint32_t input = 0, output = 1, alternate = 2, analogue = 3;
    static constexpr std::uint32_t no_pull = 0, pull_up = 1, pull_down = 2, medium_speed = 1;

    void configure(unsigned pin, std::uint32_t mode, std::uint32_t pull = no_pull) {
        pupdr.replace(3U << 2 * pin, pull << 2 * pin);
        moder.replace(3U << 2 * pin, mode << 2 * pin);
    }

    void connect(unsigned pin, std::uint32_t function, std::uint32_t pull = no_pull) {
        afr[pin / 8].replace(0xFU << pin % 8 * 4, function << pin % 8 * 4);
        ospeedr.replace(3U << 2 * pin, medium_speed << 2 * pin);
        configure(pin, alternate, pull);
    }
};

/// Ports A to C, from 0.
inline Gpio& gpio(unsigned port) { return at<Gpio>(0x48000000 + 0x400 * port); }

struct Usart {
    Register cr1, cr2, cr3, brr, gtpr, rtor, rqr, isr, icr, rdr, tdr, presc;

    static constexpr std::uint32_t ore = bit(3), rxne = bit(5), txe = bit(7);
    static constexpr std::uint32_t ue = bit(0), re = bit(2), te = bit(3), rxneie = bit(5);
    static constexpr std::uint32_t txeie = bit(7), ovrdis = bit(12), presc_quarter = 2;

    std::uint32_t status() const { return isr.read(); }
    char take() const { return static_cast<char>(rdr.read()); }
    void put(char byte) { tdr.write(static_cast<std::uint8_t>(byte)); }
};
inline Usart& usart2() { return at<Usart>(0x40004400); }

struct Dac {
    Register cr, swtrgr, dhr12r1;
    Gap<12> gap;
    Register mcr;

    static constexpr std::uint32_t en1 = bit(0), hfsel_above_80_mhz = 1 << 14;
};
static_assert(offsetof(Dac, mcr) == 0x3C);

/// DAC1 and DAC2, from 0.
inline Dac& dac(std::size_t index) { return at<Dac>(0x50000800 + 0x400 * index); }

struct FdCan {
    Register crel, endn, gap0, dbtp, test, rwd, cccr, nbtp;
    Gap<8> gap1;
    Register ecr, psr, tdcr, gap2, ir, ie, ils, ile;
    Gap<8> gap3;
    Register rxgfc, xidam, hpms, gap4, rxf0s, rxf0a;
    Gap<10> gap5;
    Register txbc, txfqs, txbrp, txbar, txbcr, txbto, txbcf, txbtie, txbcie;

    static constexpr std::uint32_t init = bit(0), cce = bit(1), fdoe = bit(8), brse = bit(9);
    static constexpr std::uint32_t tdc = bit(23), rp = bit(15);
    static constexpr std::uint32_t rf0n = bit(0), tc = bit(7), tcf = bit(8), bo = bit(19);
    static constexpr std::uint32_t eint0 = bit(0), reject_others = 2 << 4 | 2 << 2;
    static constexpr std::uint32_t f0fl = 0xF, tfqm = bit(24);
};
static_assert(offsetof(FdCan, ecr) == 0x40 && offsetof(FdCan, rxgfc) == 0x80 &&
              offsetof(FdCan, txbc) == 0xC0);

/// An FDCAN's part of the message RAM, which takes only whole words.
struct MessageRam {
    struct Element {
        Register id, format;
        std::array<Register, 16> data;

        static constexpr std::uint32_t rtr = bit(29), xtd = bit(30), esi = bit(31);
        static constexpr std::uint32_t brs = bit(20), fdf = bit(21);
    };

    std::array<Register, 28> standard_filters;
    std::array<std::array<Register, 2>, 8> extended_filters;
    std::array<Element, 3> fifo0, fifo1;
    Gap<6> events;
    std::array<Element, 3> tx;

    // A filter's type, and what it does with a frame.
    static constexpr std::uint32_t by_mask = 2U << 30, standard_to_fifo0 = 1 << 27;
    static constexpr std::uint32_t extended_to_fifo0 = 1 << 29;
};
static_assert(sizeof(MessageRam) == 0x350);

/// FDCAN1 to FDCAN3, from 0.
inline FdCan& fdcan(std::size_t index) { return at<FdCan>(0x40006400 + 0x400 * index); }
inline MessageRam& message_ram(std::size_t index) {
    return at<MessageRam>(0x4000A400 + sizeof(MessageRam) * index);
}

}  // namespace liftbench::stm32
