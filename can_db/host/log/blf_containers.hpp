#pragma once

#include <memory>
#include <optional>
#include <string>

#include <liftbench/can_db/host/log/log_input.hpp>

struct libdeflate_decompressor;

namespace liftbench {

/// Unpacks a BLF file into its stream of objects. All functions throw InputError.
class BlfContainers {
public:
    explicit BlfContainers(LogInput& input);

    /// Appends the next part of the stream. False at the end.
    bool unpack_next(std::string& objects);

    /// When the measurement began.
    std::optional<Time> start() const { return start_; }

    /// Whether the file has ended before it should.
    bool cut_short() const { return cut_short_; }

    /// The error for a file that cannot be read past this point.
    InputError refusal(std::string_view cause) const;

private:
    bool take_object_start();
    void inflate_into(std::string& objects, std::size_t claimed);
    void inflate_cut_into(std::string& objects) const;
    InputError too_large(std::string_view verb) const;

    LogInput& input_;
    std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
    std::string object_;
    std::uint64_t object_at_ = 0;
    std::uint64_t stated_size_ = 0;
    std::optional<Time> start_;
    bool cut_short_ = false;
};

}  // namespace liftbench
