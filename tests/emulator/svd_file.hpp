#pragma once

#include <gmock/gmock.h>
#include <pugixml.hpp>

#include "emulator/microcontroller.hpp"
#include "support/files.hpp"

namespace liftbench::emulator {

struct SvdRegister {
    std::string name;  ///< as BLOCK.REGISTER
    std::uint32_t address = 0;
    std::uint32_t at_reset = 0;
    std::uint32_t writable = 0;  ///< and readable
    std::uint32_t readable = 0;
};

inline std::uint32_t svd_number(pugi::xml_node node, const char* name) {
    return static_cast<std::uint32_t>(std::strtoul(node.child_value(name), nullptr, 0));
}

inline bool svd_name_fits(const std::string& name, const char* pattern) {
    return testing::Value(name, testing::MatchesRegex(pattern));
}

/// ST's description of a chip.
struct SvdFile {
    /// False if the file is not there.
    bool open(const std::string& name) {
        return document.load_file((test::shared_dir() / "corpus/svd" / name).c_str());
    }

    pugi::xml_node block_named(std::string_view name) const {
        if (const auto found = other_names.find(name); found != other_names.end())
            name = found->second;
        return document.child("device").child("peripherals").find_child([&](pugi::xml_node each) {
            return name == each.child_value("name");
        });
    }

    /// Of the blocks that have a model.
    std::vector<SvdRegister> registers_of(const Microcontroller& chip) const {
        std::vector<SvdRegister> all;
        for (const PeripheralBus::Block& modelled : chip.bus.blocks()) {
            const pugi::xml_node block = block_named(modelled.name);
            if (!block || modelled.peripheral == nullptr) continue;
            const pugi::xml_node source = !block.child("registers").empty()
                                              ? block
                                              : block_named(block.attribute("derivedFrom").value());
            for (const pugi::xml_node each : source.child("registers").children())
                all.push_back(read_register(modelled, each));
        }
        return all;
    }

    static SvdRegister read_register(const PeripheralBus::Block& block, pugi::xml_node node) {
        // The STM32F103's file has every register of BKP four bytes too low, as ST's header shows.
        SvdRegister read{
            block.name + "." + node.child_value("name"),
            block.base + svd_number(node, "addressOffset") + (block.name == "BKP" ? 4 : 0),
            svd_number(node, "resetValue")};
        for (const pugi::xml_node field : node.child("fields").children()) {
            const std::string_view access =
                (field.child("access").empty() ? node : field).child_value("access");
            const auto bits =
                static_cast<std::uint32_t>(((std::uint64_t{1} << svd_number(field, "bitWidth")) - 1)
                                           << svd_number(field, "bitOffset"));
            if (access != "write-only") read.readable |= bits;
            if (access != "write-only" && access != "read-only") read.writable |= bits;
        }
        return read;
    }

    pugi::xml_document document;
    std::map<std::string_view, std::string_view> other_names;  ///< what the file calls a block
};

}  // namespace liftbench::emulator
