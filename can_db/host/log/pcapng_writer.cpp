// The IETF draft "PCAP Next Generation Capture File Format", with tcpdump.org's
// LINKTYPE_CAN_SOCKETCAN. libpcap reads this format, but does not write it.

#include <map>

#include <liftbench/can_db/host/log/log_writer.hpp>

namespace liftbench {
namespace {

constexpr std::uint32_t section_block = 0x0A0D0D0A;
constexpr std::uint32_t interface_block = 1;
constexpr std::uint32_t packet_block = 6;
constexpr std::uint16_t socketcan_link = 227;
constexpr std::uint16_t name_option = 2;
constexpr std::uint16_t resolution_option = 9;
constexpr std::uint16_t flags_option = 2;

/// Appends a number, little-endian.
template <typename Number>
void put(std::string& out, Number value) {
    for (std::size_t i = 0; i < sizeof value; ++i) out += static_cast<char>(value >> 8 * i & 0xFF);
}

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
        put(body, std::uint32_t{0x1A2B3C4D});
        put(body, std::uint16_t{1});  // the version
        put(body, std::uint16_t{0});
        put(body, UINT64_MAX);  // the section's length is not given
        put_block(out, section_block, body);
    }

    void write(std::string& out, const LogFrame& frame) override {
        const std::uint32_t interface = interface_of(out, frame.channel);
        const auto time = static_cast<std::uint64_t>(frame.time.count());
        const std::uint32_t room = frame.fd ? 64 : 8;
        body_.clear();
        for (const std::uint32_t word : {interface, static_cast<std::uint32_t>(time >> 32),
                                         static_cast<std::uint32_t>(time), 8 + room, 8 + room})
            put(body_, word);
        for (int shift = 24; shift >= 0; shift -= 8)
            body_ += static_cast<char>(frame.id.raw() >> shift & 0xFF);
        put(body_, frame.is_error() && !frame.fd ? std::uint8_t{8} : frame.length);
        body_ += static_cast<char>((frame.switches_bitrate ? 1 : 0) |
                                   (frame.error_passive ? 2 : 0) | (frame.fd ? 4 : 0));
        put(body_, std::uint16_t{0});
        body_.append(reinterpret_cast<const char*>(frame.data.data()), room);
        if (frame.sent) {
            put_option(body_, flags_option, {"\2\0\0\0", 4});  // outbound
            put_option(body_, 0, {});
        }
        put_block(out, packet_block, body_);
    }

    /// Some readers refuse a file that has no interface.
    void end(std::string& out) override {
        if (interfaces_.empty()) interface_of(out, "can0");
    }

private:
    std::uint32_t interface_of(std::string& out, std::string_view channel) {
        if (const auto known = interfaces_.find(channel); known != interfaces_.end())
            return known->second;
        std::string body;
        put(body, socketcan_link);
        put(body, std::uint16_t{0});
        put(body, std::uint32_t{72});  // the longest packet
        put_option(body, name_option, channel);
        put_option(body, resolution_option, "\x09");  // nanoseconds
        put_option(body, 0, {});
        put_block(out, interface_block, body);
        const auto number = static_cast<std::uint32_t>(interfaces_.size());
        return interfaces_[std::string{channel}] = number;
    }

    std::map<std::string, std::uint32_t, std::less<>> interfaces_;
    std::string body_;
};

}  // namespace

std::unique_ptr<LogWriter> pcapng_writer() { return std::make_unique<PcapngWriter>(); }

}  // namespace liftbench
