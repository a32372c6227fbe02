#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/config/data_files.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench {

namespace fs = std::filesystem;

fs::path product_prefix() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

fs::path shipped_file(const DataKind& kind, const std::string& name) {
    return product_prefix() / "share/liftbench" / kind.folder /
           (name + std::string{kind.extension});
}

fs::path find_data_file(const DataKind& kind, const std::string& name_or_path) {
    std::error_code error;
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator{shipped_file(kind, "").parent_path(), error}) {
        if (entry.path().stem() == lower(name_or_path)) return entry.path();
        names.push_back(entry.path().stem());
    }
    if (fs::exists(name_or_path, error)) return name_or_path;
    if (name_or_path.find_first_of("./") != std::string::npos) {
        throw InputError{{printable(name_or_path)},
                         fmt::format("no such {} file; check the path", kind.noun)};
    }
    std::ranges::sort(names);
    throw UserError{fmt::format("{} is neither a file nor the name of a {}; {}",
                                quote(name_or_path), kind.noun, suggest(name_or_path, names))};
}

}  // namespace liftbench::bench
