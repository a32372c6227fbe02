#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <liftbench/bench/os/output_file.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

OutputFile::OutputFile(const std::string& path)
    : name_{path == "-" ? "standard output" : printable(path)} {
    struct stat old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (is_standard_output(path)) {
        file_ = Descriptor{dup(STDOUT_FILENO)};
    } else if (exists && !S_ISREG(old.st_mode)) {
        file_ = Descriptor{open(path.c_str(), O_WRONLY | O_CLOEXEC)};
    } else if (!exists || access(path.c_str(), W_OK) == 0) {
        target_ = std::filesystem::weakly_canonical(path);
        part_ = fmt::format("{}.{}.part", target_.string(), getpid());
        file_ = Descriptor{open(part_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                exists ? old.st_mode & 0777 : 0666)};
    }
    if (!file_) fail();
}

OutputFile::~OutputFile() {
    if (!part_.empty()) unlink(part_.c_str());
}

void OutputFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
        if (written < 0) fail();
        bytes.remove_prefix(static_cast<std::size_t>(written));
    }
}

void OutputFile::rewrite_start(std::string_view bytes) {
    if (!part_.empty() && pwrite(file_.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes))
        fail();
}

void OutputFile::finish() {
    if (!part_.empty() && rename(part_.c_str(), target_.c_str()) != 0) fail();
    part_.clear();
}

bool OutputFile::changes_a_file() const {
    std::ifstream old{target_, std::ios::binary};
    std::ifstream fresh{part_, std::ios::binary};
    using Bytes = std::istreambuf_iterator<char>;
    return old.is_open() && !std::equal(Bytes{old}, Bytes{}, Bytes{fresh}, Bytes{});
}

void OutputFile::fail() const {
    throw InputError{{name_}, fmt::format("cannot write: {}", std::strerror(errno))};
}

}  // namespace liftbench::bench
