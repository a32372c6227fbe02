// BLF and pcap, and what holds for every format that is written.

#include <rapidcheck.h>
#include <zlib.h>

#include <liftbench/can_db/host/log/binary_log.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>

#include "log_harness.hpp"
#include "support/pick.hpp"

namespace liftbench {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

LogFrame any_frame(Time time) {
    LogFrame frame{{}, time, pick(0, 1) == 0 ? "1" : "7"};
    frame.id = pick(0, 1) == 0 ? FrameId::standard(static_cast<std::uint32_t>(pick(0, 0x7FF)))
                               : FrameId::extended(static_cast<std::uint32_t>(pick(0, 0x1FFFFFFF)));
    const int kind = pick(0, 5);
    if (kind == 2) {
        make_bus_error(frame);
        return frame;
    }
    frame.sent = pick(0, 1) == 0;
    frame.fd = kind == 0;
    frame.switches_bitrate = frame.fd && pick(0, 1) == 0;
    frame.error_passive = frame.fd && pick(0, 1) == 0;
    frame.length = fd_lengths.at(static_cast<std::size_t>(pick(0, frame.fd ? 15 : 8)));
    if (kind == 1) frame.id = frame.id.as_remote();
    for (std::size_t i = 0; i < frame.bytes().size(); ++i)
        frame.data[i] = static_cast<std::uint8_t>(pick(0, 255));
    return frame;
}

std::unique_ptr<LogWriter> writer_of(const std::string& format) {
    if (format == "log") return candump_writer();
    if (format == "asc") return asc_writer();
    if (format == "blf") return blf_writer();
    if (format == "trc") return trc_writer();
    return format == "csv" ? csv_writer(CsvRows::frames) : pcapng_writer();
}

std::string written(const std::string& format, const std::vector<LogFrame>& frames,
                    std::optional<Time> origin = {}) {
    const std::unique_ptr<LogWriter> writer = writer_of(format);
    std::string bytes;
    writer->begin(bytes, frames.front().time, origin);
    for (const LogFrame& frame : frames) writer->write(bytes, frame, nullptr);
    writer->end(bytes);
    return bytes.replace(0, writer->final_header().size(), writer->final_header());
}

TEST(Logs, ReadBackWhatWeWriteInEachFormat) {
    for (const std::string format : {"log", "asc", "blf", "trc", "pcapng", "csv"}) {
        EXPECT_TRUE(rc::check(format, [&] {
            const bool dated = format == "asc" || format == "blf" || format == "trc";
            Time time =
                std::array{0s, -5s, 1'700'000'000s}.at(static_cast<std::size_t>(pick(0, 2)));
            const auto origin =
                dated && time < 0s ? std::optional<Time>{1'600'000'000'125ms} : std::nullopt;
            std::vector<LogFrame> frames;
            while (frames.size() < 10)
                frames.push_back(any_frame(time += pick(0, 2'000'000) * 1us));
            const Log log{written(format, frames, origin)};
            RC_ASSERT(log.frames.size() == frames.size());
            RC_ASSERT(log.warnings.empty());
            for (std::size_t i = 0; i < frames.size(); ++i) {
                RC_ASSERT(log.frames[i] == as_cansend(frames[i]));
                RC_ASSERT(log.times[i] + log.origin.value_or(0s) ==
                          frames[i].time + origin.value_or(0s));
                RC_ASSERT(format == "log" || log.channels[i] == frames[i].channel);
            }
        }));
    }
}

std::vector<LogFrame> counting_frames(std::uint32_t count) {
    std::vector<LogFrame> frames(count);
    for (std::uint32_t i = 0; i < count; ++i)
        frames[i] = {{FrameId::extended(i * 7919), 1}, i * 1ms, "1"};
    return frames;
}

TEST(BinaryLogs, GiveTheirWholeFramesWhereverTheyAreCutAndSaySo) {
    for (const auto& [format, count, step] :
         {std::tuple{"blf", 40U, 1U}, {"blf", 6000U, 4999U}, {"pcapng", 5U, 1U}}) {
        const std::string bytes = written(format, counting_frames(count));
        const Lines all = Log{bytes}.frames;
        ASSERT_EQ(all.size(), count);
        std::size_t before = 0;
        std::size_t silent = 0;
        for (std::size_t size = 8; size + 8 < bytes.size(); size += step) {
            const Log log{bytes.substr(0, size)};
            EXPECT_TRUE(std::ranges::equal(log.frames, std::span{all}.first(log.frames.size())));
            EXPECT_GE(log.frames.size(), std::exchange(before, log.frames.size()));
            silent +=
                log.unread == 1 && log.warnings.at(0).find("cut off") != std::string::npos ? 0 : 1;
        }
        EXPECT_GT(before, count / 2) << format;
        // A capture that ends between two blocks is whole.
        EXPECT_EQ(silent, format == "blf"s ? 0 : count + 1) << format;
    }
}

std::string blf_object(std::uint32_t type, const std::string& body, std::uint32_t unit = 2,
                       std::uint16_t header = 32) {
    std::string object = "LOBJ";
    put(object, header, std::uint16_t{1}, static_cast<std::uint32_t>(header + body.size()), type,
        unit, 0U, std::int64_t{1500});
    object.resize(header);
    return object + body + std::string(body.size() % 4, '\0');
}

std::string blf_container(const std::string& data, std::uint16_t method = 0,
                          std::uint64_t claimed = 0) {
    std::string object = "LOBJ";
    put(object, std::uint16_t{16}, std::uint16_t{1}, static_cast<std::uint32_t>(32 + data.size()),
        10U, std::uint64_t{method}, claimed);
    return object + data + std::string(data.size() % 4, '\0');
}

std::string deflated(const std::string& data) {
    uLongf size = compressBound(data.size());
    std::string packed(size, '\0');
    compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
              reinterpret_cast<const Bytef*>(data.data()), data.size(), 1);
    return packed.substr(0, size);
}

const std::string blf_header = "LOGG\x90"s + std::string(139, '\0');
const std::string blf_frame = "\2\0\0\1\x23\1\0\0\x11\0\0\0\0\0\0\0"s;

TEST(Blf, ReadsObjectsHoweverTheyArePacked) {
    const std::string objects = blf_object(65, std::string(1001, 'L')) +
                                blf_object(1, blf_frame, 1) +
                                blf_object(86, blf_frame + "12345678", 2, 40);
    std::string split;
    for (std::size_t at = 0; at < objects.size(); at += 7)
        split += blf_container(objects.substr(at, 7));
    for (const std::string& body : {objects, split, blf_container(deflated(objects), 2)}) {
        const Log log{blf_header + body};
        EXPECT_THAT(log.frames, ElementsAre("123#11", "123#11"));
        EXPECT_THAT(log.times, ElementsAre(15ms, 1500ns));
        EXPECT_THAT(log.channels, ElementsAre("2", "2"));
        EXPECT_THAT(log.warnings, IsEmpty());
    }
}

TEST(Blf, NeverTakesTheNextObjectForTheDataThatOneLacks) {
    std::string body =
        "\1\x09\x0C\0\x23\1\0\0\0\0\0\0\0\x30\0\0"s + std::string(24, '\0') + "\x11\x22\x33\x44";
    std::string request = body;
    request[34] = 2;
    EXPECT_THAT(Log{blf_header + blf_container(blf_object(101, request) + blf_object(101, body) +
                                               blf_object(104, body))}
                    .frames,
                ElementsAre("123##1112233440000000000000000", "20000080#0000000000000000"));
}

TEST(Blf, RefusesAContainerThatIsTooLargeOrDamaged) {
    const auto refusal = [](const std::string& body) {
        return test::error_of([&] { Log{blf_header + body}; });
    };
    EXPECT_THAT(refusal(blf_container("x", 2, largest_block + 1)),
                HasSubstr("claims more than the limit of 16 MiB"));
    EXPECT_THAT(refusal("LOBJ\x10\0\1\0\xff\xff\xff\xff\n\0\0\0"s), HasSubstr("claims more"));
    const std::string bomb =
        blf_container(deflated(std::string(largest_block + 100'000, '\0')), 2, 100);
    EXPECT_THAT(refusal(bomb), HasSubstr("inflates to more than the limit of 16 MiB"));
    EXPECT_THAT(refusal(bomb.substr(0, bomb.size() - 10)), HasSubstr("inflates to more"));
    EXPECT_THAT(refusal(blf_container("rubbish", 2)), HasSubstr("byte 144: it is damaged"));
    EXPECT_THAT(refusal(blf_container("", 9)), HasSubstr("unknown method"));
}

TEST(Blf, CountsFramesFromBeforeItsStart) {
    const std::unique_ptr<LogWriter> writer = blf_writer();
    std::string bytes;
    writer->begin(bytes, 1s, std::nullopt);
    writer->write(bytes, {{FrameId::standard(1)}, -1s, "1"}, nullptr);
    EXPECT_EQ(writer->mistimed(), 1);
}

std::string pcap_of(std::uint32_t link, const Lines& packets) {
    std::string bytes;
    put(bytes, 0xA1B2C3D4U, 0x00040002U, std::uint64_t{0}, 65535U, link);
    for (const std::string& packet : packets) {
        const auto size = static_cast<std::uint32_t>(packet.size());
        put(bytes, 3U, 250'000U, size, size);
        bytes += packet;
    }
    return bytes;
}

TEST(Pcap, ReadsEachLinkType) {
    const std::string rest = "\1\0\0\0\x11\0\0\0\0\0\0\0"s;
    const std::string cooked = "\0\4\1\x18"s + std::string(10, '\0');
    const Log plain{
        pcap_of(227, {"\0\0\1\x23"s + rest, "\x80\0\1\x23"s + rest + std::string(56, '\0'),
                      "\0\0\1\x23\1\xf4\xaa\0\x11"s})};
    EXPECT_THAT(plain.frames, ElementsAre("123#11", "00000123##011", "123#11"));
    EXPECT_EQ(plain.times.at(0), 3250ms);
    EXPECT_THAT(
        Log{pcap_of(113, {cooked + "\x08\0 an IP packet"s, cooked + "\0\x0D\x23\1\0\0"s + rest})}
            .frames,
        ElementsAre("123##011 T"));
    const Log any{
        pcap_of(276, {"\0\x0C\0\0\0\0\0\5"s + std::string(12, '\0') + "\x23\1\0\0"s + rest})};
    EXPECT_THAT(any.frames, ElementsAre("123#11"));
    EXPECT_THAT(any.channels, ElementsAre("if5"));
}

TEST(Pcap, SaysWhatItCannotRead) {
    const Log log{
        pcap_of(227, {"\0\0\1\x23\x08\0\0\0\x11"s, "\0\0\1\x23\x80\0\0\0"s, "\0\1\0\0\0\0\0\0"s})};
    EXPECT_THAT(log.warnings, ElementsAre(HasSubstr("packet 1: only a part"), HasSubstr("CAN XL"),
                                          HasSubstr("byte order")));
    EXPECT_EQ(log.unread, 3);
    EXPECT_THAT(test::error_of([] { Log{pcap_of(1, {"Ethernet"})}; }), HasSubstr("no packet"));
    EXPECT_THAT(test::error_of([] { Log{pcap_of(227, {}) + std::string(16, '\x7f')}; }),
                HasSubstr("16 MiB"));
}

}  // namespace
}  // namespace liftbench
