#include "emulator/stand_alone/host_files.hpp"

#include <cstring>
#include <fstream>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <pty.h>
#include <sys/mman.h>

#include <liftbench/can_db/support/text.hpp>

#include "emulator/new_flash.hpp"

namespace liftbench::emulator {
namespace {

bench::FlashBytes new_contents(const StandAloneSettings& settings) {
    if (!settings.image)
        return settings.boot0 ? bench::FlashBytes{}
                              : bootloader_contents(settings.identity, settings.data_bitrate);
    const bench::Image image =
        bench::load_image(*settings.image, bench::ChipMemory::of(settings.identity.model));
    if (image.address != board::flash_start)
        refuse_file(*settings.image,
                    "it needs a bootloader, so put it there with `liftbench flash`");
    return image.bytes;
}

}  // namespace

void refuse_file(const std::filesystem::path& path, std::string_view cause) {
    throw InputError{{printable(path.string())}, std::string{cause}};
}

std::span<std::uint8_t> map_flash(const StandAloneSettings& settings) {
    const std::size_t size = bench::facts_of(settings.identity.model).flash_size;
    if (!std::filesystem::exists(settings.flash)) {
        bench::FlashBytes bytes = new_contents(settings);
        bytes.resize(size, 0xFF);
        std::ofstream{settings.flash, std::ios::binary}.write(
            reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    } else if (settings.image) {
        refuse_file(settings.flash,
                    "--image fills only a new flash file; name another, or remove this");
    }
    const Descriptor file{open(settings.flash.c_str(), O_RDWR | O_CLOEXEC)};
    if (!file) refuse_file(settings.flash, std::strerror(errno));
    if (std::filesystem::file_size(settings.flash) != size)
        refuse_file(settings.flash,
                    fmt::format("this board's flash has {} bytes; name a new file", size));
    void* const bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (bytes == MAP_FAILED) refuse_file(settings.flash, std::strerror(errno));
    return {static_cast<std::uint8_t*>(bytes), size};
}

Pty::Pty(std::filesystem::path link) : link_{std::move(link)} {
    termios raw{};
    cfmakeraw(&raw);
    std::array<int, 2> ends{};
    if (openpty(ends.data(), &ends[1], nullptr, &raw, nullptr) != 0)
        refuse_file(link_, std::strerror(errno));
    near_ = Descriptor{ends[0]};
    far_ = Descriptor{ends[1]};
    fcntl(near_.get(), F_SETFL, O_NONBLOCK);
    if (std::filesystem::is_symlink(link_)) std::filesystem::remove(link_);
    if (symlink(ttyname(far_.get()), link_.c_str()) != 0) refuse_file(link_, std::strerror(errno));
}

Pty::~Pty() { unlink(link_.c_str()); }

std::string Pty::read() const {
    std::string bytes(512, '\0');
    bytes.resize(static_cast<std::size_t>(
        std::max<ssize_t>(::read(near_.get(), bytes.data(), bytes.size()), 0)));
    return bytes;
}

void Pty::write(const std::string& bytes) const {
    if (!bytes.empty() && ::write(near_.get(), bytes.data(), bytes.size()) < 0)
        tcflush(far_.get(), TCIFLUSH);
}

}  // namespace liftbench::emulator
