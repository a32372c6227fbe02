#pragma once

#include <mutex>
#include <string>
#include <vector>

#include <liftbench/bench/library/guard.hpp>
#include <liftbench/bench/user_plant/dynamics.hpp>

namespace liftbench::bench {

/// The shared library of a user's plant, loaded into the bench. A call that crashes, exits or hangs
/// throws PlantFailure, and no more of the library's code runs after that.
class PlantCode {
public:
    /// `path` begins with /proc/, by which `Guard` knows a user's code. A library that cannot be
    /// loaded is refused as `where`.
    PlantCode(std::string path, Duration timeout, PlantFile::Log log, const Location& where);
    PlantCode(const PlantCode&) = delete;
    PlantCode& operator=(const PlantCode&) = delete;
    ~PlantCode();

    /// Null if the library lacks it.
    template <typename Function>
    Function* find(const std::string& name) const {
        return reinterpret_cast<Function*>(symbol(name));
    }

    /// `name` is the function that `work` calls.
    template <typename Work>
    void call(std::string_view name, const Work& work) {
        const Guard::Allowance allowance{timeout_};
        const bool returned = guard_.run(work);
        if (has_lines_.load(std::memory_order_relaxed)) pass_lines_on();
        if (!returned) give_up(name);
    }

    /// The same for a call at the end, whose failure no longer matters.
    template <typename Work>
    void call_last(const Work& work) noexcept {
        const Guard::Allowance allowance{timeout_};
        broken_ = broken_ || !guard_.run(work);
    }

    /// Takes a line from the plant, on any thread. The bench gets it when the call has returned.
    void log(const char* line);

    /// Throws the PlantFailure for a call that has reported an error, with the last line it logged.
    [[noreturn]] void fail(const std::string& what) const;

private:
    void* symbol(const std::string& name) const;
    void pass_lines_on();
    [[noreturn]] void give_up(std::string_view name);

    Guard guard_;
    std::string path_;
    Duration timeout_;
    PlantFile::Log log_;
    void* handle_ = nullptr;
    bool broken_ = false;
    std::mutex lines_mutex_;
    std::vector<std::string> lines_;
    std::atomic<bool> has_lines_{false};
    std::string last_line_;
};

}  // namespace liftbench::bench
