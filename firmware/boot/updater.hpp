#pragma once

#include <optional>

#include <liftbench/firmware/board/config_page.hpp>
#include <liftbench/firmware/board/uds.hpp>

namespace liftbench::board {

class Flash {
public:
    constexpr explicit Flash(const MemoryMap& its_map) : map{its_map} {}

    virtual Bytes read(std::uint32_t address, std::uint32_t size) const = 0;

    /// `erase` and `program` each return whether the memory then reads as it should.
    virtual bool erase(std::uint32_t page) = 0;
    /// Programs bytes in ascending order, from a multiple of the map's `write_size`. The last write
    /// is padded with 0xFF.
    virtual bool program(std::uint32_t address, Bytes bytes) = 0;

    std::optional<ConfigPage> config() const;
    ValidityRecord record() const;
    bool has_application() const;

    const MemoryMap& map;

protected:
    ~Flash() = default;
};

/// The bootloader's UDS server. Wherever power fails, the flash holds a whole configuration, and
/// no record that vouches for part of an application: the record goes before the first page
/// does, and comes back after the last.
class Updater {
public:
    explicit Updater(Flash& flash) : flash_{flash}, map_{flash.map} {}

    uds::Answer answer(Bytes request);

    bool programming() const { return programming_; }
    void end_session() { programming_ = false; }

private:
    uds::Answer run_routine(Bytes request);
    uds::Answer begin_download(Bytes request);
    uds::Answer take_block(Bytes request);
    uds::Answer end_download();
    bool write_application(Bytes block);
    bool write_config(Bytes page);
    bool withdraw_record();

    Flash& flash_;
    const MemoryMap& map_;
    bool programming_ = false;

    bool downloading_ = false;
    std::uint32_t start_ = 0;
    std::uint32_t size_ = 0;
    std::uint32_t received_ = 0;
    std::uint8_t last_block_ = 0;
    std::uint32_t application_size_ = 0;  // set once the whole application has come
};

}  // namespace liftbench::board
