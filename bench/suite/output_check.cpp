#include <algorithm>
#include <memory>

#include <fmt/format.h>
#include <mntent.h>

#include <liftbench/bench/suite/output_check.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

namespace fs = std::filesystem;

/// Where tools/guest/init shows the host's own files.
constexpr const char* host_in_guest = "/dev/liftbench-host";

fs::path real_path(const fs::path& path) {
    std::error_code missing;
    return fs::weakly_canonical(fs::absolute(path, missing), missing);
}

/// Whether the last mount that covers this path is one of the guest's 9p shares.
bool is_on_the_host(const fs::path& place) {
    const std::unique_ptr<FILE, int (*)(FILE*)> mounts{setmntent("/proc/self/mounts", "re"),
                                                       &endmntent};
    bool shared = false;
    while (const mntent* mount = mounts ? getmntent(mounts.get()) : nullptr) {
        const fs::path folder = mount->mnt_dir;
        if (std::mismatch(folder.begin(), folder.end(), place.begin(), place.end()).first ==
            folder.end())
            shared = std::string_view{mount->mnt_type} == "9p";
    }
    return shared;
}

/// Whether the folder is a private temporary one in the guest, as `mktemp -d` and pytest make them.
bool is_guests_temporary_folder(const fs::path& folder) {
    std::error_code missing;
    return fs::status(folder, missing).permissions() == fs::perms::owner_all &&
           !fs::exists(host_in_guest / folder.relative_path(), missing);
}

}  // namespace

void check_output(const fs::path& path, FileKind kind, const Protected& files) {
    check_reaches_host(path);
    if (files.force) return;
    const auto refuse = [&](const std::string& cause) {
        throw InputError{{printable(path.string())},
                         cause + "; choose another name, or give --force to replace it"};
    };
    if (std::ranges::any_of(files.inputs,
                            [&](const auto& input) { return same_file(path, input); }))
        refuse("this command already uses that file as an input");
    const FileKind found = kind_of_file(path);
    if (found != kind && found != FileKind::nothing)
        refuse(fmt::format("this file exists, and is not {}", name_of(kind)));
}

void check_reaches_host(const fs::path& path) {
    std::error_code missing;
    if (!fs::is_directory(host_in_guest, missing) || fs::is_other(path, missing)) return;
    fs::path place = real_path(path);
    if (is_on_the_host(place)) return;
    for (; place.has_relative_path(); place = place.parent_path()) {
        if (is_guests_temporary_folder(place)) return;
    }
    throw InputError{{printable(path.string())},
                     "this is in the guest's memory, and would be lost when the guest ends; write "
                     "within the folder in which `liftbench vm` was started"};
}

bool same_file(const fs::path& a, const fs::path& b) {
    std::error_code missing;
    return fs::equivalent(a, b, missing) || (!real_path(a).empty() && real_path(a) == real_path(b));
}

}  // namespace liftbench::bench
