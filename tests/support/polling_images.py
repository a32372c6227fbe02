"""Images that wait without WFI, in the ways that most firmware does. Each runs at 72 MHz, sends
Beat every 10 ms, and answers each frame with its ID plus one."""

import subprocess
from pathlib import Path

DBC = """
BU_: Ecu Other
BO_ 256 Beat: 8 Ecu
BO_ 512 Talk: 1 Other
BO_ 513 Answer: 8 Ecu
"""
BENCH = """dbc: net.dbc
bitrate: 250k
messages: {Beat: {period: 10ms}, Talk: {period: 7ms}}
"""

COMMON = r"""
#define REG(address) (*(volatile unsigned*)(address))
#define CALLED __attribute__((noinline))
void start(void), on_tick(void), on_pendsv(void) __attribute__((weak));
__attribute__((section(".vectors"))) const void* const vectors[16] = {
    (void*)0x20005000, start, [14] = on_pendsv, on_tick};
volatile unsigned ticks, extra;
CALLED unsigned now(void) { return ticks; }

/* A frame carries the cycle counter, so a trace shows any slip of the core's time. */
CALLED void send(unsigned id) {
    while (!(REG(0x40006408) & 1 << 26)) REG(0x40003000) = 0xAAAA;
    REG(0x40006584) = 8;
    REG(0x40006588) = REG(0xE0001004);
    REG(0x4000658C) = extra;
    REG(0x40006580) = id << 21 | 1;
}
CALLED void answer(void) {
    if (!(REG(0x4000640C) & 3)) return;
    const unsigned id = REG(0x400065B0) >> 21;
    REG(0x4000640C) = 0x20;
    send(id + 1);
}
void set_up(void) {
    ticks = extra = 0;
    REG(0x40021000) |= 1 << 16;
    while (!(REG(0x40021000) & 1 << 17)) {}
    REG(0x40022000) = 0x12;
    REG(0x40021004) = 0x1D8400;
    REG(0x40021000) |= 1 << 24;
    while (!(REG(0x40021000) & 1 << 25)) {}
    REG(0x40021004) |= 2;
    REG(0x40021014) |= 1;
    REG(0x40021018) = 0x205;
    REG(0x4002101C) = 1 << 25 | 1 << 17 | 1;
    REG(0x40010800) = 0x44344B44;
    REG(0x40010804) = 0x444B4444;
    REG(0x40004408) = 78;
    REG(0x4000440C) = 0x2008;
    REG(0x40006400) = 1;
    while (!(REG(0x40006404) & 1)) {}
    REG(0x4000641C) = 1 << 20 | 12 << 16 | 8;
    REG(0x4000660C) = 1;
    REG(0x40006640) = 512 << 21;
    REG(0x40006644) = ~0;
    REG(0x4000661C) = 1;
    REG(0x40006600) = 0;
    REG(0x40006400) = 0x40;
    REG(0xE000EDFC) = 1 << 24;
    REG(0xE0001000) = 1;
    REG(0xE000E014) = 71999;
    REG(0xE000E010) = 7;
}
"""
TICK = "void on_tick(void) { ++ticks; }"

KINDS = {
    "delay": TICK + """
CALLED void delay(unsigned ms) { for (const unsigned from = now(); now() - from < ms;) {} }
void start(void) {
    set_up();
    for (unsigned round = 0;; ++round, delay(1)) {
        if (round % 10 == 0) send(256);
        answer();
    }
}""",
    # It also feeds a watchdog of 0.5 ms, and copies a pin to another.
    "main loop": TICK + """
void start(void) {
    set_up();
    REG(0x40003000) = 0x5555;
    REG(0x40003008) = 7;
    REG(0x40003000) = 0xCCCC;
    for (unsigned last = now() - 10;;) {
        REG(0x40003000) = 0xAAAA;
        REG(0x40010810) = REG(0x40010808) & 1 ? 1 << 5 : 1 << 21;
        answer();
        if (now() - last >= 10) last += 10, send(256);
    }
}""",
    # A task on a stack of its own, and an idle task with a critical section.
    "RTOS": r"""
unsigned stack[128], *volatile other, *volatile current;
volatile unsigned task_runs;
void on_tick(void) { ++ticks; if (!task_runs) REG(0xE000ED04) = 1 << 28; }
CALLED unsigned* switch_task(unsigned* from) {
    unsigned* const to = other;
    other = from;
    task_runs = !task_runs;
    return to;
}
__attribute__((naked)) void on_pendsv(void) {
    __asm__ volatile("mrs r0, psp; stmdb r0!, {r4-r11}; push {r3, lr}; bl switch_task;"
                     "pop {r3, lr}; ldmia r0!, {r4-r11}; msr psp, r0; bx lr");
}
void task(void) {
    for (;; REG(0xE000ED04) = 1 << 28) {
        if (now() % 10 == 1) send(256);
        answer();
    }
}
CALLED void idle(void) {
    for (;;) {
        __asm__ volatile("msr basepri, %0" : : "r"(0x50));
        current = other;
        __asm__ volatile("msr basepri, %0" : : "r"(0));
    }
}
void start(void) {
    task_runs = 0;
    stack[127] = 1 << 24;
    stack[126] = (unsigned)task & ~1;
    other = &stack[112];
    REG(0xE000ED20) = 0xF0F00000;
    set_up();
    __asm__ volatile("msr psp, %0; msr control, %1; isb" : : "r"(0x20004000), "r"(2));
    idle();
}""",
    # It waits on a timer's counter and flag, while DMA stores what the ADC reads of a PWM pin.
    "timer and DMA": TICK + """
volatile unsigned short sample;
void start(void) {
    set_up();
    REG(0xE000E010) = 0;
    REG(0x40010800) = 0x44344B4B;
    REG(0x40000018) = 0x60;
    REG(0x40000020) = 1;
    REG(0x40000028) = 7199;
    REG(0x4000002C) = 99;
    REG(0x40000034) = 33;
    REG(0x40000014) = 1;
    REG(0x40000000) = 1;
    REG(0x4002000C) = 1;
    REG(0x40020010) = 0x4001244C;
    REG(0x40020014) = (unsigned)&sample;
    REG(0x40020008) = 0x521;
    REG(0x40012410) = 7;
    REG(0x40012408) = 0x103;
    REG(0x40012408) = 0x103;
    for (;;) {
        REG(0x40000010) = 0;
        send(256);
        while (!sample) {}
        while (sample) answer();
        extra = REG(0xE0001004);
        while (REG(0x40000024) < 50) answer();
        while (!(REG(0x40000010) & 1)) answer();
    }
}""",
}

# The lift's floor indicator. It polls for CarLevelPosition, and writes its wire on its serial port.
INDICATOR = TICK + """
void say(const char* text) {
    for (; *text; REG(0x40004404) = *text++) while (!(REG(0x40004400) & 0x80)) {}
}
void start(void) {
    set_up();
    REG(0x4000661C) = 0;
    REG(0x40006640) = 0x600 << 3 | 4;
    REG(0x4000661C) = 1;
    for (unsigned floor = 1, shown = 0, last = 0;;) {
        if (REG(0x4000640C) & 3) {
            floor = ((int)REG(0x400065B8) + 2500) / 5000 + 1;
            REG(0x4000640C) = 0x20;
        }
        if (floor == shown && now() - last < 100) continue;
        const char value[] = {'0' + floor / 16, "0123456789ABCDEF"[floor % 16], '\\r', 0};
        say("T000115001");
        say(value);
        shown = floor, last = now();
    }
}"""


def link(source, folder, *flags):
    """Writes polling.elf into the folder, with the DBC that goes with it."""
    folder = Path(folder)
    (folder / "net.dbc").write_text(DBC)
    (folder / "polling.c").write_text(COMMON + source)
    (folder / "polling.ld").write_text(
        "SECTIONS { .text 0x08000000 : { *(.vectors) *(.text* .rodata*) }"
        " .bss 0x20000000 (NOLOAD) : { *(.bss*) } }")
    subprocess.run(["arm-none-eabi-gcc", "-mcpu=cortex-m3", "-mthumb", "-nostdlib", "-Og", *flags,
                    "-Tpolling.ld", "polling.c", "-o", "polling.elf"], cwd=folder, check=True)
