#include <algorithm>
#include <cstring>
#include <fstream>
#include <numeric>
#include <sstream>

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include <liftbench/bench/images/elf_file.hpp>
#include <liftbench/bench/images/image.hpp>
#include <liftbench/can_db/support/text.hpp>
#include <liftbench/firmware/board/uds.hpp>

namespace liftbench::bench {
namespace {

constexpr std::uintmax_t largest_image_file = std::uintmax_t{64} << 20;
constexpr std::size_t system_vectors = 16;

std::uint32_t word_at(const Image& image, std::size_t index) {
    std::uint32_t word = 0;
    if (image.bytes.size() >= 4 * (index + 1)) std::memcpy(&word, &image.bytes[4 * index], 4);
    return word;
}

std::vector<Segment> hex_segments(const std::string& text, Location where) {
    std::vector<Segment> segments;
    std::uint32_t base = 0;
    std::istringstream lines{text};
    for (std::string line; std::getline(lines, line);) {
        ++where.line;
        std::erase(line, '\r');
        const std::string_view digits = trim(line);
        if (digits.empty()) continue;
        std::vector<std::uint8_t> record;
        try {
            if (digits[0] == ':')
                boost::algorithm::unhex(digits.substr(1), std::back_inserter(record));
        } catch (const boost::algorithm::hex_decode_error&) {
            record.clear();
        }
        if (record.size() < 5 || record.size() != record[0] + 5U)
            throw InputError{where,
                             "this is no whole Intel HEX record; the file is damaged or cut short"};
        if (std::accumulate(record.begin(), record.end(), 0) % 256 != 0)
            throw InputError{where,
                             "this record's checksum is wrong; build or copy the file again"};
        const board::Bytes data = std::span{record}.subspan(4, record[0]);
        const std::uint32_t address = base + board::uds::number_in(std::span{record}.subspan(1, 2));
        switch (record[3]) {
        case 0:
            if (segments.empty() ||
                segments.back().address + segments.back().bytes.size() != address)
                segments.push_back({address});
            segments.back().bytes.append(data.begin(), data.end());
            break;
        case 1: return segments;
        case 2: base = board::uds::number_in(data) << 4; break;
        case 4: base = board::uds::number_in(data) << 16; break;
        default: break;  // the entry point
        }
    }
    throw InputError{where, "the file is cut short: its end record, :00000001FF, is missing"};
}

Image joined(std::vector<Segment> segments, board::Model model, const Location& where) {
    std::erase_if(segments, [](const Segment& segment) { return segment.bytes.empty(); });
    if (segments.empty()) throw InputError{where, "this image is empty"};
    Image image{std::ranges::min(segments, {}, &Segment::address).address};
    if (image.address != board::flash_start && !image.is_application()) {
        throw InputError{
            where,
            fmt::format(
                "this image begins at 0x{:08X}, so it is for another chip or bootloader; link it "
                "at 0x{:08X} for ours, or at 0x{:08X} to do without",
                image.address, board::application_start, board::flash_start)};
    }
    const std::size_t room = image.is_application() ? board::application_room : flash_size(model);
    for (const Segment& segment : segments) {
        const std::size_t offset = segment.address - image.address;
        const std::size_t end = offset + segment.bytes.size();
        if (end > room) {
            throw InputError{where, fmt::format("this image is too large: it needs {} bytes from "
                                                "0x{:08X}, and there is room for {}",
                                                end, image.address, room)};
        }
        if (image.is_marked() && offset >= image.bytes.size() + 16)
            throw InputError{
                where, fmt::format("this image is damaged: the bytes before 0x{:08X} are missing",
                                   segment.address)};
        image.bytes.resize(std::max(image.bytes.size(), end), 0xFF);
        std::ranges::copy(segment.bytes, &image.bytes[offset]);
    }
    return image;
}

void check_vectors(const Image& image, const Location& where) {
    if (std::ranges::count(image.bytes, image.bytes[0]) == std::ssize(image.bytes))
        throw InputError{where, "this image is blank"};
    const std::uint32_t stack = word_at(image, 0);
    if (image.bytes.size() >= 4 &&
        (stack <= board::ram_start || stack > board::ram_start + board::ram_size)) {
        throw InputError{
            where,
            fmt::format(
                "this is for another chip, or no image: its stack begins at 0x{:08X}, outside "
                "the STM32F103's 20 KB of RAM",
                stack)};
    }
    std::size_t needed =
        std::max<std::size_t>(4 * system_vectors, image.is_marked() ? word_at(image, 8) : 0);
    for (const std::size_t vector : {1U, 2U, 3U, 11U, 14U, 15U}) {
        const std::uint32_t handler = word_at(image, vector);
        if (handler - image.address < 1U << 20)
            needed = std::max<std::size_t>(needed, handler - image.address);
    }
    if (needed > image.bytes.size()) {
        throw InputError{where,
                         fmt::format("this image is cut short: it has {} bytes of at least {}",
                                     image.bytes.size(), needed)};
    }
    const std::uint32_t reset = word_at(image, 1);
    if (reset % 2 == 0 || reset - image.address >= image.bytes.size()) {
        throw InputError{where, fmt::format("this is for another chip, or no image: its reset "
                                            "vector, 0x{:08X}, is no Thumb code of its own",
                                            reset)};
    }
}

}  // namespace

bool Image::is_marked() const { return word_at(*this, 7) == board::application_mark; }

std::size_t flash_size(board::Model model) {
    return std::size_t{model == board::Model::blue_pill ? 64U : 128U} * 1024;
}

Image parse_image(const std::string& contents, board::Model model, const Location& where) {
    std::vector<Segment> segments;
    if (contents.starts_with("\177ELF")) {
        segments = elf_segments(contents, where);
    } else if (trim(contents).starts_with(':')) {
        segments = hex_segments(contents, where);
    } else {
        // A plain binary has no address, but an application's mark and reset vector give it away.
        const std::string head = contents.substr(0, 4 * system_vectors);
        const Image start{0, {head.begin(), head.end()}};
        const bool application = start.is_marked() && word_at(start, 1) >= board::application_start;
        // Without the mark, a binary whose handlers all lie in an application's range could be
        // linked at either address.
        bool all_beyond = true;
        for (std::size_t vector = 1; vector < system_vectors; ++vector) {
            const std::uint32_t handler = word_at(start, vector);
            all_beyond = all_beyond &&
                         (handler == 0 || handler - board::application_start < contents.size());
        }
        if (!application && all_beyond && word_at(start, 1) != 0) {
            throw InputError{where,
                             fmt::format("a .bin has no address, and this one may be linked at "
                                         "0x{:08X} or at 0x{:08X}; give its .elf or .hex instead",
                                         board::flash_start, board::application_start)};
        }
        segments = {{application ? board::application_start : board::flash_start, contents}};
    }
    Image image = joined(std::move(segments), model, where);
    check_vectors(image, where);
    return image;
}

Image load_image(const std::filesystem::path& file, board::Model model) {
    const Location where{printable(file.string())};
    std::error_code error;
    const std::uintmax_t size = file_size(file, error);
    if (error) throw InputError{where, error.message() + "; build the image, or correct its path"};
    if (size > largest_image_file)
        throw InputError{where, "this file is too large for an image, at over 64 MiB"};
    std::string contents(size, '\0');
    if (!std::ifstream{file, std::ios::binary}.read(contents.data(), std::ssize(contents)))
        throw InputError{where, std::strerror(errno)};
    return parse_image(contents, model, where);
}

}  // namespace liftbench::bench
