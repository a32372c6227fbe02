#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <liftbench/can_db/support/text.hpp>

namespace liftbench {

/// Keeps the names of a log's channels, for as long as its frames may point to them.
class ChannelNames {
public:
    static constexpr std::size_t most = 256;

    /// `file` and `line` are for the InputError that too many channels bring.
    std::string_view keep(std::string_view name, const std::string& file, int line = 0) {
        if (name == last_) return last_;
        auto found = names_.find(name);
        if (found == names_.end()) {
            std::string word = printable(name.substr(0, 64));
            std::ranges::replace_if(word, [](char c) { return c == ' ' || c == '\t'; }, '_');
            found = names_.insert(word).first;
        }
        if (names_.size() > most)
            throw InputError{{file, line}, fmt::format("this log has more than {} channels", most)};
        return last_ = *found;
    }

private:
    std::set<std::string, std::less<>> names_;
    std::string_view last_;
};

}  // namespace liftbench
