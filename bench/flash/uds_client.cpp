#include <fmt/format.h>

#include <liftbench/bench/flash/uds_client.hpp>
#include <liftbench/firmware/board/uds.hpp>

namespace liftbench::bench {
namespace {

namespace uds = board::uds;

/// How often, and how many times, to ask for the bootloader. The interval is short enough to hit
/// the bootloader's 250 ms window after a watchdog reset.
constexpr Duration session_request_interval = 100ms;
constexpr int session_requests = 30;

constexpr Duration answer_time = 1s;
constexpr Duration promised_answer_time = 5s;
constexpr int tries_of_a_request = 3;

UdsClient::Bytes with_words(UdsClient::Bytes bytes, std::initializer_list<std::size_t> words) {
    for (const std::size_t word : words) {
        for (const int shift : {24, 16, 8, 0})
            bytes.push_back(static_cast<std::uint8_t>(word >> shift));
    }
    return bytes;
}

}  // namespace

UdsClient::UdsClient(BlockingBus& bus, int node)
    : bus_{bus}, node_{static_cast<std::uint32_t>(node)} {}

// The configuration goes first, so that the new application never starts with the old one.
void UdsClient::update(const Image& application, const Bytes& config_page,
                       const OnProgress& on_progress) {
    enter_bootloader();
    download(application.map().config_page, config_page, [](std::size_t, std::size_t) {});
    download(application.address, application.bytes, on_progress);
    const Bytes checked = insist(with_words({uds::routine_control, uds::start_routine,
                                             uds::check_routine >> 8, uds::check_routine & 0xFF},
                                            {application.crc()}));
    if (checked.back() != 0)
        throw UserError{"the flash does not read back as it was written; the chip may be worn"};
    reset();
}

bool UdsClient::reset() { return ask({uds::ecu_reset, uds::hard_reset}, answer_time).has_value(); }

std::optional<std::uint32_t> UdsClient::read_crc(std::uint32_t which) {
    const std::optional<Bytes> answer = ask(
        {uds::read_data, static_cast<std::uint8_t>(which >> 8), static_cast<std::uint8_t>(which)},
        answer_time);
    if (!answer || answer->size() != 7) return std::nullopt;
    return uds::number_in(std::span{*answer}.last(4));
}

void UdsClient::enter_bootloader() {
    for (int i = 0; i < session_requests; ++i) {
        const std::optional<Bytes> answer =
            ask({uds::session_control, uds::programming_session}, session_request_interval);
        if (answer && answer->front() != uds::refused) return;
    }
    throw UserError{fmt::format(
        "no board with number {} answers; check its power, wiring, termination and bit rate. A "
        "new board, or one with another number or bit rate, needs swd or serial once",
        node_)};
}

void UdsClient::download(std::uint32_t address, const Bytes& bytes, const OnProgress& on_progress) {
    insist(with_words({uds::request_download, 0x00, 0x44}, {address, bytes.size()}));
    std::uint8_t block = 0;
    for (std::size_t done = 0; done < bytes.size();) {
        const auto part = std::span{bytes}.subspan(
            done, std::min<std::size_t>(bytes.size() - done, uds::longest_block));
        Bytes request{uds::transfer_data, ++block};
        std::ranges::copy(part, std::back_inserter(request));
        insist(request);
        done += part.size();
        on_progress(done, bytes.size());
    }
    insist({uds::transfer_exit});
}

UdsClient::Bytes UdsClient::insist(const Bytes& request) {
    for (int i = 0; i < tries_of_a_request; ++i) {
        std::optional<Bytes> answer = ask(request, answer_time);
        if (!answer) continue;
        // A repeated request to end the transfer may be refused: the board took the first, whose
        // answer was lost.
        if (answer->front() != uds::refused || (i > 0 && request[0] == uds::transfer_exit))
            return *answer;
        if (request[0] == uds::request_download &&
            answer->back() == static_cast<std::uint8_t>(uds::Refusal::out_of_range))
            throw UserError{
                "the board has another chip, whose memory lies elsewhere; correct the node's "
                "\"board\" and its image"};
        throw UserError{
            fmt::format("the board refused UDS service 0x{:02X} with code 0x{:02X}; flash it again",
                        request[0], answer->back())};
    }
    throw UserError{"the board stopped answering; once it has power again, flash it again"};
}

std::optional<UdsClient::Bytes> UdsClient::ask(const Bytes& request, Duration patience) {
    std::array<std::uint8_t, 64> buffer{};
    IsoTp link{uds::request_id(node_), buffer};
    link.send(request);
    const Time at_the_latest = bus_.now() + 6 * promised_answer_time;
    for (Time deadline = bus_.now() + patience; bus_.now() < std::min(deadline, at_the_latest);) {
        while (const std::optional<Frame> frame = link.next_frame(bus_.now())) {
            if (!bus_.send(*frame)) break;
            deadline = bus_.now() + patience;
        }
        const std::optional<Frame> frame = bus_.receive(std::min(deadline, bus_.now() + 1ms));
        if (!frame || frame->id != uds::response_id(node_)) continue;
        const board::Bytes answer = link.receive(*frame, bus_.now());
        const bool refusal =
            answer.size() == 3 && answer[0] == uds::refused && answer[1] == request[0];
        if (refusal && answer[2] == static_cast<std::uint8_t>(uds::Refusal::answer_follows)) {
            deadline = bus_.now() + promised_answer_time;
        } else if (refusal || (!answer.empty() && answer[0] == (request[0] | uds::answered))) {
            return Bytes{answer.begin(), answer.end()};
        }
    }
    return std::nullopt;
}

}  // namespace liftbench::bench
