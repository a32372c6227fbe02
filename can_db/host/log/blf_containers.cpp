#include <algorithm>
#include <new>

#include <fmt/format.h>
#include <libdeflate.h>
#include <zlib.h>

#include <liftbench/can_db/host/log/binary_log.hpp>
#include <liftbench/can_db/host/log/blf_containers.hpp>
#include <liftbench/can_db/host/log/blf_format.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>

namespace liftbench {
namespace {

/// The file header up to the end of its two dates.
constexpr std::size_t blf_header_read = 72;
constexpr int most_blf_padding = 7;

}  // namespace

BlfContainers::BlfContainers(LogInput& input)
    : input_{input}, inflater_{libdeflate_alloc_decompressor(), libdeflate_free_decompressor} {
    if (!inflater_) throw std::bad_alloc{};
    std::string header;
    cut_short_ = !input.take(blf_header_read, header);
    if (cut_short_) return;
    const std::size_t size = number_at<std::uint32_t>(header, 4);
    if (size < blf_header_read || size > largest_block) throw refusal("its header is damaged");
    cut_short_ = !input.take(size - blf_header_read, header);
    stated_size_ = number_at<std::uint64_t>(header, 16);
    // Year, month, day of the week, day, hour, minute, second and millisecond.
    const auto field = [&](std::size_t i) {
        return int{number_at<std::uint16_t>(header, 40 + 2 * i)};
    };
    start_ = to_date(field(0), field(1), field(3),
                     field(4) * 1h + field(5) * 1min + field(6) * 1s + field(7) * 1ms);
}

bool BlfContainers::unpack_next(std::string& objects) {
    if (cut_short_ || !take_object_start()) return false;
    const std::size_t size = number_at<std::uint32_t>(object_, 8);
    const bool packs = number_at<std::uint32_t>(object_, 12) == blf::container;
    if (size > largest_block) throw too_large("claims");
    if (size < (packs ? blf::object_header_bytes : blf::object_start_bytes))
        throw refusal("it is damaged: an object is shorter than its header");
    if (!packs) {
        cut_short_ = !input_.take(size - object_.size(), object_);
        objects += object_;
        return true;
    }

    cut_short_ = !input_.take(blf::object_header_bytes - object_.size(), object_);
    if (cut_short_) return false;
    const auto method = number_at<std::uint16_t>(object_, 16);
    const std::size_t claimed = number_at<std::uint32_t>(object_, 24);
    if (claimed > largest_block) throw too_large("claims");
    if (method != blf::stored && method != blf::deflated)
        throw refusal(fmt::format("a container is packed by the unknown method {}", method));
    object_.clear();
    cut_short_ =
        !input_.take(size - blf::object_header_bytes, method == blf::stored ? objects : object_);
    if (method == blf::deflated)
        cut_short_ ? inflate_cut_into(objects) : inflate_into(objects, claimed);
    return true;
}

/// Passes over the padding after an object, and takes the start of the next.
bool BlfContainers::take_object_start() {
    object_.clear();
    bool more = input_.take(blf::object_mark.size(), object_);
    for (int padding = 0; more && object_ != blf::object_mark; ++padding) {
        object_at_ = input_.position() - object_.size();
        if (padding >= most_blf_padding && object_.front() != '\0')
            throw refusal("it is damaged: no object begins here");
        more = input_.take(1, object_.erase(0, 1));
    }
    object_at_ = input_.position() - object_.size();
    if (more && input_.take(blf::object_start_bytes - object_.size(), object_)) return true;
    cut_short_ = object_.find(blf::object_mark.front()) != std::string::npos ||
                 input_.position() + most_blf_padding < stated_size_ || input_.cut_short();
    return false;
}

// Not every writer claims the right size.
void BlfContainers::inflate_into(std::string& objects, std::size_t claimed) {
    const std::size_t before = objects.size();
    for (std::size_t room = claimed;; room = std::min(2 * room + 4096, largest_block)) {
        objects.resize(before + room);
        std::size_t size = 0;
        const libdeflate_result result = libdeflate_zlib_decompress(
            inflater_.get(), object_.data(), object_.size(), objects.data() + before, room, &size);
        if (result == LIBDEFLATE_SUCCESS) return objects.resize(before + size);
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE)
            throw refusal("it is damaged: a container cannot be inflated");
        if (room == largest_block) throw too_large("inflates to");
    }
}

// libdeflate is much the faster, but only zlib gives the start of a stream that is cut off.
void BlfContainers::inflate_cut_into(std::string& objects) const {
    const std::size_t before = objects.size();
    for (std::size_t room = 4 * object_.size() + 4096;; room *= 2) {
        uLongf size = room = std::min(room, largest_block);
        objects.resize(before + room);
        uncompress(reinterpret_cast<Bytef*>(objects.data() + before), &size,
                   reinterpret_cast<const Bytef*>(object_.data()), object_.size());
        if (size < room) return objects.resize(before + size);
        if (room == largest_block) throw too_large("inflates to");
    }
}

InputError BlfContainers::too_large(std::string_view verb) const {
    return refusal(
        fmt::format("a container {} more than the limit of {} MiB", verb, largest_block >> 20));
}

InputError BlfContainers::refusal(std::string_view cause) const {
    return {{input_.name()},
            fmt::format("cannot read this BLF file from byte {}: {}", object_at_, cause)};
}

}  // namespace liftbench
