#include <cstring>

#include <dlfcn.h>
#include <fmt/format.h>

#include <liftbench/bench/library/backtrace.hpp>
#include <liftbench/bench/user_plant/plant_code.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t longest_plant_line = 4096;

/// Of one call's lines, this many and the last are kept.
constexpr std::size_t most_lines_a_call = 1000;

}  // namespace

PlantCode::PlantCode(std::string path, Duration timeout, PlantFile::Log log, const Location& where)
    : path_{std::move(path)}, timeout_{timeout}, log_{std::move(log)} {
    call("the constructors of its statics",
         [this] { handle_ = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL); });
    if (handle_ != nullptr) return;
    std::string_view why = dlerror();
    if (why.starts_with(path_ + ": ")) why.remove_prefix(path_.size() + 2);
    throw InputError{where, fmt::format("the plant's code cannot be loaded: {}; build it for this "
                                        "machine, or install what it needs",
                                        printable(why))};
}

PlantCode::~PlantCode() {
    call_last([this] { dlclose(handle_); });
}

void* PlantCode::symbol(const std::string& name) const { return dlsym(handle_, name.c_str()); }

// The line is read first, so that a bad pointer counts as the plant's crash.
void PlantCode::log(const char* line) {
    const std::size_t length = line == nullptr ? 0 : strnlen(line, longest_plant_line);
    std::optional<Guard::Service> service;
    if (Guard::is_guarded_thread()) service.emplace();
    const std::scoped_lock lock{lines_mutex_};
    if (lines_.size() > most_lines_a_call) lines_.pop_back();
    lines_.emplace_back(trim(std::string_view{line, length}));
    has_lines_ = true;
}

void PlantCode::pass_lines_on() {
    std::unique_lock lock{lines_mutex_};
    const std::vector<std::string> lines = std::exchange(lines_, {});
    has_lines_ = false;
    lock.unlock();
    for (const std::string& line : lines) log_(line);
    if (!lines.empty()) last_line_ = lines.back();
}

void PlantCode::fail(const std::string& what) const {
    throw PlantFailure{
        last_line_.empty() ? what : fmt::format("{}; it last said {}", what, quote(last_line_))};
}

void PlantCode::give_up(std::string_view name) {
    broken_ = true;
    const LibraryFault fault = Guard::fault();
    const std::vector<std::string> stack = describe_stack(fault.stack, path_);
    throw PlantFailure{fault.describe(name) + (stack.empty() ? "" : ", in " + stack.front())};
}

}  // namespace liftbench::bench
