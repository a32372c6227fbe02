#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <liftbench/can_db/host/log/binary_log.hpp>
#include <liftbench/can_db/host/log/channel_names.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/host/log/pcap_format.hpp>
#include <liftbench/can_db/host/log/pcap_packet.hpp>

namespace liftbench {
namespace {

constexpr std::uint32_t microsecond_pcap = 0xA1B2C3D4;
constexpr std::uint32_t nanosecond_pcap = 0xA1B23C4D;
constexpr std::size_t most_interfaces = 65536;

std::optional<std::endian> old_pcap_order(std::string_view start) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        const auto mark = number_at<std::uint32_t>(start, 0, order);
        if (mark == microsecond_pcap || mark == nanosecond_pcap) return order;
    }
    return std::nullopt;
}

class PcapReader final : public FrameSource {
public:
    PcapReader(std::unique_ptr<LogInput> input, Warn warn)
        : input_{std::move(input)},
          warn_{std::move(warn)},
          old_{old_pcap_order(input_->start()).has_value()},
          order_{old_pcap_order(input_->start()).value_or(std::endian::little)} {
        if (!old_ || !take(24)) return;
        interfaces_.push_back(
            {static_cast<std::uint16_t>(field<std::uint32_t>(20)), "can0",
             field<std::uint32_t>(0) == nanosecond_pcap ? 1'000'000'000U : 1'000'000U});
    }

    std::uint64_t unread() const override { return unread_; }

    bool next(LogFrame& frame) override {
        while (!cut_short_ && (old_ ? take_record() : take_block())) {
            try {
                frame = {};
                if (old_ ? read_record(frame) : read_block(frame)) return any_frame_ = true;
            } catch (const Unreadable& fault) {
                pass_over(fmt::format("cannot read packet {}: {}", packets_, fault.cause));
            }
        }
        if ((cut_short_ || input_->cut_short()) && !input_->stopped())
            pass_over(fmt::format("the capture is cut off after {} packets", packets_));
        if (!any_frame_ && unread_ == 0 && packets_ > 0)
            throw InputError{{input_->name()}, "no packet of this capture is a SocketCAN frame"};
        return false;
    }

private:
    struct Interface {
        std::uint16_t link = 0;
        std::string name;
        std::uint64_t ticks_per_second = 1'000'000;
        std::int64_t offset_s = 0;
    };

    template <typename Number>
    Number field(std::size_t at) const {
        return number_at<Number>(block_, at, order_);
    }

    /// Makes the block `size` bytes long. False at the end of the input.
    bool take(std::size_t size) {
        if (size > largest_block)
            throw damaged(
                fmt::format("a block claims more than the limit of {} MiB", largest_block >> 20));
        if (input_->take(size - block_.size(), block_)) return true;
        cut_short_ = !block_.empty();
        return false;
    }

    bool take_record() {
        block_.clear();
        return take(16) && take(std::size_t{16} + field<std::uint32_t>(8));
    }

    bool take_block() {
        block_.clear();
        if (!take(12)) return false;
        if (field<std::uint32_t>(0) == pcap::section_block) {
            order_ = number_at<std::uint32_t>(block_, 8) == pcap::byte_order_mark
                         ? std::endian::little
                         : std::endian::big;
            if (field<std::uint32_t>(8) != pcap::byte_order_mark)
                throw damaged("a section has no byte order");
            interfaces_.clear();
        }
        const std::size_t size = field<std::uint32_t>(4);
        if (size < 12) throw damaged("a block is shorter than its header");
        if (!take(size)) return false;
        if (field<std::uint32_t>(size - 4) != size) throw damaged("a block's two lengths differ");
        block_.resize(size - 4);
        return true;
    }

    bool read_record(LogFrame& frame) {
        ++packets_;
        const Interface& interface = interfaces_.front();
        const std::uint64_t ticks =
            field<std::uint32_t>(0) * interface.ticks_per_second + field<std::uint32_t>(4);
        return read_frame(interface, ticks, std::string_view{block_}.substr(16), frame);
    }

    bool read_block(LogFrame& frame) {
        const auto type = field<std::uint32_t>(0);
        if (type == pcap::interface_block) read_interface();
        const bool simple = type == pcap::simple_packet_block;
        if (!simple && type != pcap::packet_block && type != pcap::old_packet_block) return false;
        ++packets_;
        const std::size_t number = simple                       ? 0
                                   : type == pcap::packet_block ? field<std::uint32_t>(8)
                                                                : field<std::uint16_t>(8);
        const std::size_t start = simple ? 12 : 28;
        const std::size_t size = field<std::uint32_t>(simple ? 8 : 20);
        if (number >= interfaces_.size())
            throw Unreadable{"the capture does not describe its interface"};
        if (start > block_.size()) throw Unreadable{"it is shorter than its header"};
        const std::uint64_t ticks =
            std::uint64_t{field<std::uint32_t>(12)} << 32 | field<std::uint32_t>(16);
        if (!read_frame(interfaces_[number], simple ? std::nullopt : std::optional{ticks},
                        std::string_view{block_}.substr(start, size), frame))
            return false;
        const auto flags = number_at<std::uint32_t>(
            option(start + (size + 3) / 4 * 4, pcap::flags_option), 0, order_);
        frame.sent = frame.sent || flags % 4 == pcap::outbound;
        return true;
    }

    /// The value of one of the options that begin at `at`, or nothing.
    std::string_view option(std::size_t at, std::uint16_t code) const {
        while (at + 4 <= block_.size() && field<std::uint16_t>(at) != 0) {
            const std::size_t size = field<std::uint16_t>(at + 2);
            if (field<std::uint16_t>(at) == code)
                return std::string_view{block_}.substr(at + 4, size);
            at += 4 + (size + 3) / 4 * 4;
        }
        return {};
    }

    void read_interface() {
        if (interfaces_.size() == most_interfaces)
            throw damaged(fmt::format("it has over {} interfaces", most_interfaces));
        const std::string_view name = option(16, pcap::name_option).substr(0, 64);
        Interface interface{field<std::uint16_t>(8), std::string{name.substr(0, name.find('\0'))}};
        if (interface.name.empty()) interface.name = fmt::format("can{}", interfaces_.size());
        interface.offset_s = number_at<std::int64_t>(option(16, pcap::offset_option), 0, order_);
        // The resolution is a power of 2 if its highest bit is set, and else of 10.
        if (const std::string_view text = option(16, pcap::resolution_option); !text.empty()) {
            const auto resolution = number_at<std::uint8_t>(text, 0);
            const bool binary = resolution >= 0x80;
            if (resolution % 0x80 > (binary ? 63 : 19))
                throw damaged("an interface's clock is too fine");
            interface.ticks_per_second = 1;
            for (int i = 0; i < resolution % 0x80; ++i)
                interface.ticks_per_second *= binary ? 2 : 10;
        }
        interfaces_.push_back(std::move(interface));
    }

    bool read_frame(const Interface& interface, std::optional<std::uint64_t> ticks,
                    std::string_view packet, LogFrame& frame) {
        const PacketContent content = read_packet(interface.link, packet, order_, frame);
        if (!content.is_frame) return false;
        frame.timed = ticks.has_value();
        const __int128_t nanos =
            (__int128_t{ticks.value_or(0)} * 1'000'000'000) / interface.ticks_per_second +
            __int128_t{interface.offset_s} * 1'000'000'000;
        if (nanos > latest_log_time.count() || nanos < -latest_log_time.count())
            throw Unreadable{"its time is out of range"};
        if (frame.timed) frame.time = Time{static_cast<std::int64_t>(nanos)};
        frame.channel =
            names_.keep(content.interface_index ? fmt::format("if{}", *content.interface_index)
                                                : interface.name,
                        input_->name());
        return true;
    }

    void pass_over(const std::string& cause) {
        ++unread_;
        warn_({input_->name()}, cause);
    }

    InputError damaged(std::string_view cause) const {
        return {{input_->name()},
                fmt::format("cannot read this capture after {} packets: {}", packets_, cause)};
    }

    std::unique_ptr<LogInput> input_;
    Warn warn_;
    bool old_;  // pcap, and not pcapng
    std::endian order_;
    std::string block_;
    std::vector<Interface> interfaces_;
    ChannelNames names_;
    std::uint64_t packets_ = 0;
    std::uint64_t unread_ = 0;
    bool any_frame_ = false;
    bool cut_short_ = false;
};

}  // namespace

bool is_pcap(std::string_view start) {
    // A text may begin with the line ends of a section's mark, but has no zero in its length.
    const bool section = number_at<std::uint32_t>(start, 0) == pcap::section_block &&
                         start.substr(4, 4).find('\0') != std::string_view::npos;
    return section || old_pcap_order(start);
}

std::unique_ptr<FrameSource> read_pcap(std::unique_ptr<LogInput> input, Warn warn) {
    return std::make_unique<PcapReader>(std::move(input), std::move(warn));
}

}  // namespace liftbench
