#pragma once

#include <array>
#include <memory>
#include <span>

#include "system_control.hpp"

struct uc_struct;

namespace liftbench::emulator {

/// A Cortex-M3 with flash and RAM: Unicorn, and the taking of exceptions, which Unicorn lacks.
class Core {
public:
    /// All that lies outside the core. None of these functions may throw.
    class Surroundings : public Chip {
    public:
        virtual std::uint32_t load(std::uint32_t address, unsigned size) = 0;
        virtual void store(std::uint32_t address, unsigned size, std::uint32_t value) = 0;
        virtual void store_to_flash(std::uint32_t address, unsigned size, std::uint32_t value) = 0;

    protected:
        ~Surroundings() = default;
    };

    Core(Surroundings& outside, std::span<std::uint8_t> flash);
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;
    ~Core();

    /// `nvic` must live until the next reset.
    void reset(SystemControl& nvic);

    /// Takes an exception if it may, and runs until `cycles` has reached the limit, the core
    /// sleeps, or an exception begins or ends.
    void run(std::int64_t limit);
    void lower_limit(std::int64_t limit) { limit_ = std::min(limit_, limit); }

    /// The cycles since the start of `run`. A block of code counts as 3 cycles for 4 bytes, and 2
    /// for its jump.
    std::int64_t cycles() const { return cycles_; }

    /// Whether the core's last run ended in WFI.
    bool sleeping() const { return sleeping_; }

    /// Whether the core waits in WFI, and nothing is pending that would end that.
    bool asleep() const {
        return sleeping_ && (!nvic_->any_pending() || nvic_->preempting(basepri()) == 0);
    }

    /// The start of the block of code that runs, or ran last.
    std::uint32_t place() const { return place_; }

    std::span<std::uint8_t> ram() { return ram_; }

    /// Code at these offsets of the flash is translated anew from the next run on.
    void flash_changed(std::size_t begin, std::size_t end) {
        changed_ = {std::min(changed_.first, begin), std::max(changed_.second, end)};
    }

private:
    struct Hooks;
    struct Region {
        Core* core;
        std::uint32_t base;
    };

    /// Unicorn searches for translated code at each store to writable memory, which takes ten
    /// times as long as a hook. So to Unicorn the RAM is read-only, and a hook does the stores,
    /// until code is first fetched from it.
    enum class RamUse : std::uint8_t { data, code_fetched, code };

    std::uint32_t get(int name) const;
    void set(int name, std::uint32_t value);
    std::uint32_t basepri() const;
    unsigned exception_due() const;
    void enter(unsigned exception);
    void leave();
    void trap(std::uint32_t number);
    std::uint8_t* in_ram(std::uint32_t address, std::size_t size);
    void store_to_ram(std::uint32_t offset, unsigned size, std::int64_t value);
    std::optional<std::uint32_t> vector(unsigned number);

    Surroundings& outside_;
    std::span<std::uint8_t> flash_;
    alignas(8) std::array<std::uint8_t, std::size_t{20} * 1024> ram_{};
    std::array<Region, 4> regions_{};
    uc_struct* engine_ = nullptr;
    SystemControl* nvic_ = nullptr;

    std::uint32_t pc_ = 0;  // between runs, with the Thumb bit
    std::uint32_t place_ = 0;
    std::int64_t cycles_ = 0;
    std::int64_t limit_ = 0;
    bool sleeping_ = false;
    bool stopped_ = false;
    RamUse ram_use_ = RamUse::data;
    std::optional<std::uint32_t> trap_;
    std::pair<std::size_t, std::size_t> changed_{SIZE_MAX, 0};
};

}  // namespace liftbench::emulator
