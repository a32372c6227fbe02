#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <liftbench/firmware/board/memory_map.hpp>

namespace liftbench::emulator {

/// What the chip's ROM does on its serial port while BOOT0 is high, by ST's AN3155. It is a model
/// of the protocol, and runs no code.
class RomLoader {
public:
    /// While `is_protected`, it tells only what it is. Lifting that erases the flash.
    RomLoader(std::span<std::uint8_t> flash, board::Family family, bool& is_protected)
        : flash_{flash}, family_{family}, is_protected_{is_protected} {}

    /// Takes one byte, and returns the loader's answer.
    std::string feed(std::uint8_t byte);

    /// Whether the loader has been told to start the program in flash.
    bool left() const { return left_; }

private:
    enum class Stage : std::uint8_t { sync, command, address, length, data };

    std::size_t expected() const;
    std::optional<std::string> take_command();
    std::optional<std::string> take_address();
    std::optional<std::string> take_length();
    std::optional<std::string> take_data();
    std::optional<std::string> take_pages();
    bool sum_holds() const;
    std::uint8_t erase_command() const;

    std::span<std::uint8_t> flash_;
    board::Family family_;
    bool& is_protected_;
    Stage stage_ = Stage::sync;
    Stage next_ = Stage::command;
    std::vector<std::uint8_t> input_;
    std::uint8_t command_ = 0;
    std::size_t offset_ = 0;
    bool left_ = false;
};

}  // namespace liftbench::emulator
