#include <algorithm>
#include <new>

#include <fmt/format.h>
#include <libdeflate.h>

#include <liftbench/can_db/host/log/binary_log.hpp>
#include <liftbench/can_db/host/log/blf_format.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>

namespace liftbench {
namespace {

constexpr std::size_t blf_container_bytes = std::size_t{128} << 10;
constexpr int blf_packing_level = 6;

void put_blf_date(std::string& out, std::optional<Time> since_1970) {
    if (!since_1970) {
        out.append(16, '\0');
        return;
    }
    const std::tm date = local_date(*since_1970);
    for (const int field :
         {date.tm_year + 1900, date.tm_mon + 1, date.tm_wday, date.tm_mday, date.tm_hour,
          date.tm_min, date.tm_sec, static_cast<int>(*since_1970 % 1s / 1ms)})
        put(out, static_cast<std::uint16_t>(field));
}

void put_object_start(std::string& out, std::uint16_t header, std::size_t size, blf::Type type) {
    put(out += blf::object_mark, header, std::uint16_t{1}, static_cast<std::uint32_t>(size),
        std::uint32_t{type});
}

class BlfWriter final : public LogWriter {
public:
    BlfWriter() {
        if (!packer_) throw std::bad_alloc{};
    }

    // BLF has no negative times, so a log that begins with one gets an earlier start.
    void begin(std::string& out, Time first, std::optional<Time> origin) override {
        start_ = {first, origin};
        if (first < 0s) {
            start_.zero = std::chrono::floor<std::chrono::seconds>(first) - 1s;
            start_.date = origin && *origin + start_.zero >= 0s
                              ? std::optional{*origin + start_.zero}
                              : std::nullopt;
        }
        out += final_header();
    }

    void write(std::string& out, const LogFrame& frame, const dbc::Message* /*message*/) override {
        const Duration since_start = frame.timed ? frame.time - start_.zero : 0s;
        const Duration time = std::clamp(since_start, Duration{0}, latest_log_time);
        mistimed_ += time != since_start ? 1 : 0;
        last_ = std::max(last_, time);
        const blf::Type type = frame.is_error() ? blf::can_error_ext
                               : frame.fd       ? blf::fd_message
                                                : blf::can_message;
        write_body(type, frame);
        put_object_start(objects_, blf::object_header_bytes,
                         blf::object_header_bytes + body_.size(), type);
        put(objects_, blf::in_nanoseconds, std::uint32_t{0}, time.count());
        objects_ += body_;
        ++count_;
        if (objects_.size() >= blf_container_bytes) pack(out);
    }

    void end(std::string& out) override {
        while (!objects_.empty()) pack(out);
    }

    std::string final_header() const override {
        std::string header{blf::file_mark};
        // No application is named. The version of the format is one that every reader takes.
        put(header, blf::file_header_bytes, std::uint32_t{0}, std::uint32_t{0x01080602}, file_size_,
            unpacked_size_, count_, std::uint32_t{0});
        put_blf_date(header, start_.date);
        put_blf_date(header, start_.date ? std::optional{*start_.date + last_} : std::nullopt);
        header.resize(blf::file_header_bytes);
        return header;
    }

    std::string trouble() const override {
        if (start_.zero >= 0s) return {};
        return fmt::format("BLF has no negative times, so all are written {} s later{}",
                           -start_.zero / 1s,
                           start_.date ? ", and the date of the start as much earlier" : "");
    }

    std::uint64_t mistimed() const override { return mistimed_; }

private:
    void write_body(blf::Type type, const LogFrame& frame) {
        body_.clear();
        put(body_, channels_.of(frame.channel));
        if (type == blf::can_error_ext) return body_.resize(32);
        const auto flags = static_cast<std::uint8_t>((frame.sent ? blf::sent_flag : 0) |
                                                     (frame.id.is_remote() ? blf::remote_flag : 0));
        put(body_, flags, static_cast<std::uint8_t>(fd_dlc(frame.length)),
            frame.id.number() | (frame.id.is_extended() ? blf::extended_id : 0));
        if (frame.fd) {
            const auto fd_flags = static_cast<std::uint8_t>(
                blf::fd_flag | (frame.switches_bitrate ? blf::brs_flag : 0) |
                (frame.error_passive ? blf::esi_flag : 0));
            put(body_, std::uint32_t{0}, std::uint8_t{0}, fd_flags, frame.length, std::uint8_t{0},
                std::uint32_t{0});
        }
        body_.append(reinterpret_cast<const char*>(frame.data.data()), frame.fd ? 64 : 8);
        if (frame.fd) put(body_, std::uint32_t{0});
    }

    void pack(std::string& out) {
        const std::size_t size = std::min(objects_.size(), blf_container_bytes);
        std::string packed(libdeflate_zlib_compress_bound(packer_.get(), size), '\0');
        packed.resize(libdeflate_zlib_compress(packer_.get(), objects_.data(), size, packed.data(),
                                               packed.size()));
        objects_.erase(0, size);

        const std::size_t before = out.size();
        put_object_start(out, blf::object_start_bytes, blf::object_header_bytes + packed.size(),
                         blf::container);
        put(out, std::uint64_t{blf::deflated}, std::uint64_t{size});
        // The padding is the remainder itself, and does not align what follows.
        (out += packed).append(packed.size() % 4, '\0');
        file_size_ += out.size() - before;
        unpacked_size_ += blf::object_header_bytes + size;
    }

    std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> packer_{
        libdeflate_alloc_compressor(blf_packing_level), libdeflate_free_compressor};
    DatedStart start_;
    ChannelNumbers channels_;
    std::string body_;
    std::string objects_;
    Duration last_{0};
    std::uint32_t count_ = 0;
    std::uint64_t file_size_ = blf::file_header_bytes;
    std::uint64_t unpacked_size_ = blf::file_header_bytes;
    std::uint64_t mistimed_ = 0;
};

}  // namespace

std::unique_ptr<LogWriter> blf_writer() { return std::make_unique<BlfWriter>(); }

}  // namespace liftbench
