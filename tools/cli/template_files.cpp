#include "template_files.hpp"

#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::cli {

std::filesystem::path template_folder() {
    return bench::product_prefix() / "share/liftbench/template";
}

std::string read_template(const std::string& file) {
    return read_text(template_folder() / file, "UTF-8", std::size_t{1} << 20);
}

std::string fill_template(std::string_view text,
                          const std::map<std::string_view, std::string>& values) {
    std::string filled;
    for (std::size_t mark = text.find('@'); mark != std::string_view::npos; mark = text.find('@')) {
        filled += text.substr(0, mark);
        text.remove_prefix(mark + 1);
        const std::size_t end = text.find('@');
        const auto value = values.find(text.substr(0, end));
        if (end == std::string_view::npos || value == values.end()) {
            filled += '@';
            continue;
        }
        filled += value->second;
        text.remove_prefix(end + 1);
    }
    return filled += text;
}

std::string cmake_escaped(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (c == '\\' || c == '"' || c == '$' || c == ';') escaped += '\\';
        escaped += c;
    }
    return escaped;
}

void add_common_files(ProjectFiles& files) {
    files["local.cmake"] =
        fill_template(read_template("project/local.cmake.in"),
                      {{"PREFIX", cmake_escaped(bench::product_prefix().string())}});
    files[".gitignore"] = read_template("project/gitignore");
    files[".github/workflows/test.yml"] = read_template("project/github.yml");
    files[".gitlab-ci.yml"] = read_template("project/gitlab.yml");
    files["ci/liftbench.conf"] = read_template("project/liftbench.conf");
    files["ci/on-vcan"] = read_template("project/on-vcan");
    files["ci/run"] = read_template("project/ci-run");
}

}  // namespace liftbench::cli
