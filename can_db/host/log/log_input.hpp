#pragma once

#include <memory>
#include <streambuf>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/host/log/log_frame.hpp>
#include <liftbench/can_db/support/descriptor.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench {

/// The bytes of a file or a pipe, as soon as they come, unpacked if they are gzipped. All functions
/// throw InputError.
class LogInput final : public std::streambuf {
public:
    /// `-` is standard input.
    LogInput(const std::string& path, FrameSource::Idle idle);
    ~LogInput() override;

    /// The input's name, for error messages.
    const std::string& name() const { return name_; }

    /// The first bytes of the input: at least eight, if it has that many. Call this before any are
    /// taken.
    std::string_view start() const { return {gptr(), egptr()}; }

    /// The next bytes, or none at the end.
    std::string_view take();

    /// Appends the next `count` bytes to `bytes`. False if the input ends first.
    bool take(std::size_t count, std::string& bytes);

    /// How many bytes `take(count, bytes)` has given.
    std::uint64_t position() const { return position_; }

    /// Whether the input ended in the middle of its gzip stream.
    bool cut_short() const;

    /// Whether the input ended because the user stopped it.
    bool stopped() const { return stopped_; }

private:
    struct Gzip;

    int_type underflow() override;
    void fill(std::size_t least);
    std::size_t read_raw(char* to, std::size_t room);
    std::size_t read_unpacked(char* to, std::size_t room);

    std::string name_;
    FrameSource::Idle idle_;
    Descriptor file_;
    std::vector<char> block_;
    std::unique_ptr<Gzip> gzip_;
    std::uint64_t position_ = 0;
    bool ended_ = false;
    bool stopped_ = false;
};

}  // namespace liftbench
