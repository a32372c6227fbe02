#include <map>

#include <liftbench/can_db/host/log/binary_log.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>
#include <liftbench/can_db/host/log/pcap_format.hpp>

namespace liftbench {
namespace {

void put_option(std::string& out, std::uint16_t code, std::string_view value) {
    put(out, code);
    put(out, static_cast<std::uint16_t>(value.size()));
    out += value;
    out.append((4 - value.size() % 4) % 4, '\0');
}

void put_block(std::string& out, std::uint32_t type, std::string_view body) {
    const auto size = static_cast<std::uint32_t>(body.size() + 12);
    put(out, type);
    put(out, size);
    out += body;
    put(out, size);
}

class PcapngWriter final : public LogWriter {
public:
    void begin(std::string& out, Time /*first*/, std::optional<Time> /*origin*/) override {
        std::string body;
        put(body, pcap::byte_order_mark);
        put(body, std::uint16_t{1});  // the version
        put(body, std::uint16_t{0});
        put(body, UINT64_MAX);  // the section's length is not given
        put_block(out, pcap::section_block, body);
    }

    void write(std::string& out, const LogFrame& frame, const dbc::Message* /*message*/) override {
        const auto [interface, offset] = interface_of(out, frame.channel, frame.time);
        const auto time = static_cast<std::uint64_t>((frame.time - offset).count());
        const std::uint32_t room = frame.fd ? 64 : 8;
        body_.clear();
        for (const std::uint32_t word : {interface, static_cast<std::uint32_t>(time >> 32),
                                         static_cast<std::uint32_t>(time), 8 + room, 8 + room})
            put(body_, word);
        for (int shift = 24; shift >= 0; shift -= 8)
            body_ += static_cast<char>(frame.id.raw() >> shift & 0xFF);
        put(body_, frame.is_error() && !frame.fd ? std::uint8_t{8} : frame.length);
        body_ += static_cast<char>((frame.switches_bitrate ? 1 : 0) |
                                   (frame.error_passive ? 2 : 0) | (frame.fd ? pcap::fd_flag : 0));
        put(body_, std::uint16_t{0});
        body_.append(reinterpret_cast<const char*>(frame.data.data()), room);
        if (frame.sent) {
            put_option(body_, pcap::flags_option, {"\2\0\0\0", 4});  // outbound
            put_option(body_, 0, {});
        }
        put_block(out, pcap::packet_block, body_);
    }

    /// Some readers refuse a file that has no interface.
    void end(std::string& out) override {
        if (interfaces_.empty()) interface_of(out, "can0", 0s);
    }

private:
    struct Interface {
        std::uint32_t number = 0;
        std::chrono::seconds offset{0};
    };

    /// A stamp has no sign, so a negative time needs an interface with an offset before it.
    Interface interface_of(std::string& out, std::string_view channel, Time time) {
        if (const auto known = interfaces_.find(channel);
            known != interfaces_.end() && time >= known->second.offset)
            return known->second;
        const auto offset = time < 0s ? std::chrono::floor<std::chrono::seconds>(time) - 1s : 0s;
        std::string body;
        put(body, pcap::socketcan_link);
        put(body, std::uint16_t{0});
        put(body, std::uint32_t{72});  // the longest packet
        put_option(body, pcap::name_option, channel);
        put_option(body, pcap::resolution_option, "\x09");  // nanoseconds
        if (offset < 0s)
            put(body, pcap::offset_option, std::uint16_t{8}, std::int64_t{offset.count()});
        put_option(body, 0, {});
        put_block(out, pcap::interface_block, body);
        return interfaces_[std::string{channel}] = {count_++, offset};
    }

    std::map<std::string, Interface, std::less<>> interfaces_;
    std::uint32_t count_ = 0;
    std::string body_;
};

}  // namespace

std::unique_ptr<LogWriter> pcapng_writer() { return std::make_unique<PcapngWriter>(); }

}  // namespace liftbench
