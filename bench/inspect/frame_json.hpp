#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include <liftbench/can_db/host/dbc/decode.hpp>
#include <liftbench/can_db/host/log/log_frame.hpp>
#include <liftbench/can_db/host/transfers/transfer.hpp>

namespace liftbench::bench {

/// Frames as lines of JSON. Most of a line is the same for all frames of an ID, and most frames
/// repeat the data of the last, so each part is made only when it has changed.
class FrameJson {
public:
    /// Appends the frame's line. `message` is the frame's message, or null. The message and the
    /// frame's source must outlive this object.
    void append(std::string& out, const LogFrame& frame, const dbc::Message* message);

    void append(std::string& out, const Transfer& transfer, const dbc::Message* message);

private:
    struct Kind {
        const void* channel = nullptr;  // the address at which the source keeps the channel's name
        FrameId id;
        std::uint8_t length = 0;
        bool fd = false;
        bool switches_bitrate = false;
        bool error_passive = false;

        bool operator==(const Kind&) const = default;
    };

    struct Form {
        Kind kind;
        std::string before_data;
        std::string after_data;
        const std::vector<std::string>* keys = nullptr;

        decltype(LogFrame::data) data{};
        std::string after_time;  // the rest of the line for `data`, or empty
    };

    const std::vector<std::string>& keys_of(const dbc::Message& message);
    Form& form_of(const LogFrame& frame, const dbc::Message* message);
    void describe(Form& form, const LogFrame& frame, const dbc::Message* message);
    void append_members(std::string& out, const std::vector<std::string>& keys,
                        const dbc::Message& message, dbc::Bytes data);

    static constexpr std::size_t slots = 4096;

    std::vector<std::unique_ptr<Form>> forms_{slots};  // by a hash of channel and ID
    std::unordered_map<const dbc::Message*, std::vector<std::string>> keys_;  // `,"name":`
    std::string labels_;
    std::string missing_;
};

}  // namespace liftbench::bench
