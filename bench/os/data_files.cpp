#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

namespace fs = std::filesystem;

fs::path product_prefix() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

fs::path shipped_file(const DataKind& kind, const std::string& name) {
    return product_prefix() / "share/liftbench" / kind.folder /
           (name + std::string{kind.extension});
}

std::vector<std::string> shipped_names(const DataKind& kind) {
    std::error_code error;
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator{shipped_file(kind, "").parent_path(), error}) {
        if (entry.path().extension() == kind.extension) names.push_back(entry.path().stem());
    }
    std::ranges::sort(names);
    return names;
}

std::string encoding_of(const fs::path& file, const std::string& users) {
    const bool shipped =
        file.native().starts_with((product_prefix() / "share/liftbench/").native());
    return shipped ? "UTF-8" : users;
}

void reject_data_file(const DataKind& kind, const std::string& name_or_path,
                      const std::vector<std::string>& names) {
    if (name_or_path.find_first_of("./") != std::string::npos) {
        throw InputError{{printable(name_or_path)},
                         fmt::format("no such {} file; check the path", kind.noun)};
    }
    throw UserError{fmt::format("{} is neither a file nor the name of a {}; {}",
                                quote(name_or_path), kind.noun, suggest(name_or_path, names))};
}

fs::path find_data_file(const DataKind& kind, const std::string& name_or_path) {
    const std::vector<std::string> names = shipped_names(kind);
    if (std::ranges::count(names, lower(name_or_path)) > 0)
        return shipped_file(kind, lower(name_or_path));
    std::error_code error;
    if (!fs::exists(name_or_path, error)) reject_data_file(kind, name_or_path, names);
    return name_or_path;
}

}  // namespace liftbench::bench
