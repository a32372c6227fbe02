#pragma once

// Which firmware a run tests.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace liftbench::bench {

struct BenchSpec;

struct NodeFirmware {
    /// `external` is whatever answers on the node's port. `linked` is part of the calling program.
    /// The values are those of result.proto.
    enum class Kind : std::uint8_t { reference, library, image, program, external, linked };

    std::string node;
    Kind kind = Kind::reference;
    std::string file;      ///< the library, the image, or the program with its arguments
    std::string checksum;  ///< of the files in `file`; empty if they were not read
};

/// One entry for each node, without checksums.
std::vector<NodeFirmware> firmware_of(const BenchSpec& bench);

/// Like `firmware_of`, but reads the files to add their checksums.
std::vector<NodeFirmware> checksummed_firmware_of(const BenchSpec& bench);

/// The libraries, images and programs that the bench names.
std::vector<std::filesystem::path> firmware_files(const BenchSpec& bench);

/// A line for each of the user's files, or one that says that there is none.
std::vector<std::string> describe_firmware(const std::vector<NodeFirmware>& nodes);

}  // namespace liftbench::bench
