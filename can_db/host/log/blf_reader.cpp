#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <linux/can.h>

#include <liftbench/can_db/host/log/binary_log.hpp>
#include <liftbench/can_db/host/log/blf_containers.hpp>
#include <liftbench/can_db/host/log/blf_format.hpp>
#include <liftbench/can_db/host/log/channel_names.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>

namespace liftbench {
namespace {

/// An object's mark comes within this many bytes of the end of the last.
constexpr std::size_t blf_mark_reach = 7 + blf::object_mark.size();

/// The mark as a number, which is quicker to compare.
constexpr std::uint32_t blf_mark_number = 0x4A424F4C;

/// Enough of an object for any frame. The rest of a longer one is never held in memory.
constexpr std::size_t blf_bytes_needed = 256;

bool holds_frame(std::uint32_t type) {
    return type == blf::can_message || type == blf::can_message_2 || type == blf::fd_message ||
           type == blf::fd_message_64 || type == blf::can_error || type == blf::can_error_ext ||
           type == blf::fd_error_64;
}

struct BlfMessage {
    std::uint32_t id = 0;
    std::uint8_t dlc = 0;
    std::uint8_t length = 0;
    std::uint32_t fd_flags = 0;
    bool remote = false;
    std::string_view data;
};

/// Bytes that an object claims and lacks are zero, as Vector's tools show them.
void fill_frame(const BlfMessage& message, LogFrame& frame) {
    const std::uint32_t number = message.id & CAN_EFF_MASK;
    frame.id = (message.id & blf::extended_id) != 0 || number > CAN_SFF_MASK
                   ? FrameId::extended(number)
                   : FrameId::standard(number);
    frame.fd = (message.fd_flags & blf::fd_flag) != 0;
    frame.switches_bitrate = frame.fd && (message.fd_flags & blf::brs_flag) != 0;
    frame.error_passive = frame.fd && (message.fd_flags & blf::esi_flag) != 0;
    frame.length = frame.fd ? std::min<std::uint8_t>(message.length, CANFD_MAX_DLEN)
                            : std::min<std::uint8_t>(message.dlc, CAN_MAX_DLEN);
    if (message.remote && !frame.fd) {
        frame.id = frame.id.as_remote();
    } else {
        message.data.copy(reinterpret_cast<char*>(frame.data.data()), frame.length);
    }
}

class BlfReader final : public FrameSource {
public:
    BlfReader(std::unique_ptr<LogInput> input, Warn warn)
        : input_{std::move(input)}, warn_{std::move(warn)}, containers_{*input_} {}

    std::optional<Time> origin() const override { return containers_.start(); }
    std::uint64_t unread() const override { return unread_; }

    bool next(LogFrame& frame) override {
        for (;;) {
            const std::string_view rest =
                std::string_view{objects_}.substr(std::min(taken_, objects_.size()));
            const std::size_t padding = number_at<std::uint32_t>(rest, 0) == blf_mark_number
                                            ? 0
                                            : rest.substr(0, blf_mark_reach).find(blf::object_mark);
            if (padding == std::string_view::npos && rest.size() >= blf_mark_reach)
                throw containers_.refusal("it is damaged: no object follows the last");
            const std::string_view start = rest.substr(std::min(padding, rest.size()));
            const std::size_t size = number_at<std::uint32_t>(start, 8);
            if (start.size() <
                std::clamp<std::size_t>(size, blf::object_start_bytes, blf_bytes_needed)) {
                if (!unpack_more()) return end();
                continue;
            }
            if (size < blf::object_start_bytes)
                throw containers_.refusal("it is damaged: an object is shorter than its header");
            taken_ += padding + size;
            if (read_object(start.substr(0, size), frame)) return true;
        }
    }

private:
    bool unpack_more() {
        const std::size_t done = std::min(taken_, objects_.size());
        objects_.erase(0, done);
        taken_ -= done;
        return containers_.unpack_next(objects_);
    }

    bool end() {
        const bool cut = containers_.cut_short() || taken_ > 0 ||
                         objects_.find(blf::object_mark.front()) != std::string::npos;
        if (cut && !input_->stopped()) pass_over("the log is cut off; its whole frames were read");
        return false;
    }

    bool pass_over(const std::string& cause) {
        ++unread_;
        warn_({input_->name()}, cause);
        return false;
    }

    // All versions of the header have the unit and the stamp in the same places.
    bool read_object(std::string_view object, LogFrame& frame) {
        const auto type = number_at<std::uint32_t>(object, 12);
        if (!holds_frame(type)) return false;
        const std::size_t header = number_at<std::uint16_t>(object, 4);
        const std::string_view body = object.substr(std::min(header, object.size()));
        const bool coarse = number_at<std::uint32_t>(object, 16) == blf::in_ten_microseconds;
        const auto stamp = number_at<std::int64_t>(object, 24);
        const std::int64_t most = coarse ? latest_log_time / 10us : latest_log_time / 1ns;
        if (header < blf::object_header_bytes || body.size() < shortest_body(type) ||
            stamp > most || stamp < -most)
            return pass_over(fmt::format("a frame before byte {} is damaged, and is left out",
                                         input_->position()));

        frame = blank_;
        frame.time = coarse ? stamp * Duration{10us} : Duration{stamp};
        const bool narrow = type == blf::fd_message_64 || type == blf::fd_error_64;
        frame.channel =
            channel(narrow ? number_at<std::uint8_t>(body, 0) : number_at<std::uint16_t>(body, 0));
        if (type == blf::fd_message_64) return read_fd_64(body, header, frame);
        if (type == blf::can_error || type == blf::can_error_ext || type == blf::fd_error_64) {
            make_bus_error(frame);
            return true;
        }
        const auto flags = number_at<std::uint8_t>(body, 2);
        BlfMessage message{.id = number_at<std::uint32_t>(body, 4),
                           .dlc = number_at<std::uint8_t>(body, 3),
                           .remote = (flags & blf::remote_flag) != 0,
                           .data = body.substr(8)};
        if (type == blf::fd_message) {
            message.fd_flags = number_at<std::uint8_t>(body, 13);
            message.length = number_at<std::uint8_t>(body, 14);
            message.data = body.substr(20);
        }
        frame.sent = (flags & blf::sent_flag) != 0;
        fill_frame(message, frame);
        return true;
    }

    static std::size_t shortest_body(std::uint32_t type) {
        if (type == blf::fd_message_64) return 40;
        if (type == blf::fd_message) return 28;
        return type == blf::can_message || type == blf::can_message_2 ? 16 : 2;
    }

    /// False for a request to send, which is followed by the frame itself.
    static bool read_fd_64(std::string_view body, std::size_t header, LogFrame& frame) {
        constexpr std::uint8_t request_to_send = 2;
        constexpr std::uint32_t remote_flag = 0x10;
        const auto direction = number_at<std::uint8_t>(body, 34);
        const auto flags = number_at<std::uint32_t>(body, 12);
        // Other fields may follow the data, at this place in the object.
        const std::size_t further = number_at<std::uint8_t>(body, 35);
        if (further >= header + 40) body = body.substr(0, further - header);
        frame.sent = direction != 0;
        fill_frame({number_at<std::uint32_t>(body, 4), number_at<std::uint8_t>(body, 1),
                    number_at<std::uint8_t>(body, 2), flags >> 12, (flags & remote_flag) != 0,
                    body.substr(40)},
                   frame);
        return direction != request_to_send;
    }

    std::string_view channel(std::uint16_t number) {
        std::string_view& name = channels_[number];
        if (name.empty()) name = names_.keep(std::to_string(number), input_->name());
        return name;
    }

    std::unique_ptr<LogInput> input_;
    Warn warn_;
    BlfContainers containers_;
    LogFrame blank_;
    std::string objects_;
    std::size_t taken_ = 0;  // may lie past the end of `objects_`, within a long object
    std::uint64_t unread_ = 0;
    ChannelNames names_;
    std::map<std::uint16_t, std::string_view> channels_;
};

}  // namespace

bool is_blf(std::string_view start) {
    return start.starts_with(blf::file_mark) && number_at<std::uint16_t>(start, 6) == 0;
}

std::unique_ptr<FrameSource> read_blf(std::unique_ptr<LogInput> input, Warn warn) {
    return std::make_unique<BlfReader>(std::move(input), std::move(warn));
}

}  // namespace liftbench
