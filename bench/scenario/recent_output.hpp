#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace liftbench::bench {

/// The lines that `expect_output` looks through: those of each node since the last stimulus or
/// fault began, and since the last line that met such a step.
class RecentOutput {
public:
    void add(std::string_view node, std::string_view line) {
        constexpr std::size_t lines_kept = 10'000;
        Lines& lines = nodes_[std::string{node}];
        if (lines.fresh.size() == lines_kept) lines.fresh.pop_front();
        lines.fresh.emplace_back(line);
    }

    void forget_all() {
        for (auto& [node, lines] : nodes_) lines.fresh.clear();
    }

    /// Whether one of the node's lines holds the text. The lines up to that one no longer count.
    bool claim(const std::string& node, std::string_view text) {
        constexpr std::size_t lines_shown = 3;
        for (auto& [fresh, passed_over] = nodes_[node]; !fresh.empty();) {
            if (passed_over.size() == lines_shown) passed_over.erase(passed_over.begin());
            passed_over.push_back(std::move(fresh.front()));
            fresh.pop_front();
            if (passed_over.back().find(text) != std::string::npos) return true;
        }
        return false;
    }

    /// The node's last few lines that `claim` has looked at.
    const std::vector<std::string>& last_lines(const std::string& node) {
        return nodes_[node].passed_over;
    }

private:
    struct Lines {
        std::deque<std::string> fresh;
        std::vector<std::string> passed_over;
    };

    std::map<std::string, Lines> nodes_;
};

}  // namespace liftbench::bench
