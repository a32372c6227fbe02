#pragma once

#include <map>
#include <string>

#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// Where each field of a file stands, by its path: `drive.fast`, `nodes.2.controllers.0`.
class FieldLines {
public:
    explicit FieldLines(std::string file) : file_{std::move(file)} {}

    void add(const std::string& path, int line) { lines_[path] = line; }
    bool has(const std::string& path) const { return lines_.contains(path); }

    /// The place of the field, or else of the nearest field that encloses it.
    Location of(std::string path) const {
        for (;;) {
            if (const auto found = lines_.find(path); found != lines_.end())
                return {file_, found->second};
            const std::size_t dot = path.rfind('.');
            if (dot == std::string::npos) return {file_};
            path.resize(dot);
        }
    }

private:
    std::string file_;
    std::map<std::string, int> lines_;
};

}  // namespace liftbench::bench
