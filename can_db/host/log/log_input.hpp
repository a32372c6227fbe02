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

/// The bytes of a file or a pipe, as soon as they come, unpacked if they are gzipped.
/// Everything throws InputError.
class LogInput final : public std::streambuf {
public:
    /// `-` is standard input.
    LogInput(const std::string& path, FrameSource::Idle idle);
    ~LogInput() override;

    /// For messages.
    const std::string& name() const { return name_; }

    /// Before any is taken: the first eight bytes at least, if there are so many.
    std::string_view start() const { return {gptr(), egptr()}; }

    /// The next bytes, or none at the end.
    std::string_view take();

    /// It has ended, but its gzip stream has not.
    bool cut_short() const;

    /// It has ended because the user said so.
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
    bool ended_ = false;
    bool stopped_ = false;
};

}  // namespace liftbench
