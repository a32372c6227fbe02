// The signatures are those of the FMI standard's fmi2FunctionTypes.h and fmi3FunctionTypes.h. A
// boolean is an `int` in version 2 and a `bool` in version 3, whose getters and setters also take
// the number of values.

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <limits>

#include <fmt/format.h>

#include <liftbench/bench/user_plant/fmu_calls.hpp>
#include <liftbench/can_db/core/enum_index.hpp>

namespace liftbench::bench {
namespace {

enum FmiStatus : std::uint8_t { fmi_ok, fmi_warning, fmi_discard, fmi_error, fmi_fatal };

constexpr std::array<std::string_view, 6> status_names{"OK",    "Warning", "Discard",
                                                       "Error", "Fatal",   "Pending"};
constexpr int fmi2_co_simulation = 1;
constexpr int fmi2_terminated = 3;
const char* const instance_name = "plant";

// NOLINTNEXTLINE(cert-dcl50-cpp,modernize-avoid-variadic-functions): the standard's signature
void log_of_version_2(void* code, const char* /*instance*/, int /*status*/,
                      const char* /*category*/, const char* format, ...) {
    if (code == nullptr || format == nullptr) return;
    std::array<char, 4096> line{};
    std::va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(line.data(), line.size(), format, arguments);
    va_end(arguments);
    static_cast<PlantCode*>(code)->log(line.data());
}

void log_of_version_3(void* code, int /*status*/, const char* /*category*/, const char* line) {
    if (code != nullptr) static_cast<PlantCode*>(code)->log(line);
}

std::string file_uri(const std::filesystem::path& path) {
    std::string uri = "file://";
    for (const char letter : path.native()) {
        const auto c = static_cast<unsigned char>(letter);
        const bool plain = std::isalnum(c) != 0 || c == '/' || c == '-' || c == '_' || c == '.';
        uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", c);
    }
    return uri;
}

std::string_view type_name(FmuType type, int version) {
    constexpr std::array<std::string_view, 12> names{"Float32", "Float64", "Int8",    "UInt8",
                                                     "Int16",   "UInt16",  "Int32",   "UInt32",
                                                     "Int64",   "UInt64",  "Boolean", "String"};
    if (version == 2 && type == FmuType::float64) return "Real";
    return version == 2 && type == FmuType::int32 ? "Integer" : names.at(index_of(type));
}

template <typename Value>
Value nearest_value(double number) {
    using Limits = std::numeric_limits<Value>;
    if (number >= static_cast<double>(Limits::max())) return Limits::max();
    if (number <= static_cast<double>(Limits::lowest())) return Limits::lowest();
    return static_cast<Value>(std::is_integral_v<Value> ? std::round(number) : number);
}

}  // namespace

FmuCalls::FmuCalls(PlantCode& code, const FmuDescription& description,
                   const std::filesystem::path& resources, bool logs_all)
    : code_{code},
      description_{description},
      callbacks_{log_of_version_2, std::calloc, std::free, nullptr, &code},
      do_step_{find("DoStep")} {
    const char* const token = description.token.c_str();
    const bool is_2 = description.version == 2;
    const Function make = find(is_2 ? "Instantiate" : "InstantiateCoSimulation");
    const std::string place = is_2 ? file_uri(resources) : (resources / "").string();
    code_.call(make.name, [&] {
        using Make2 = void*(const char*, int, const char*, const char*, const Callbacks*, int, int);
        using Make3 = void*(const char*, const char*, const char*, bool, bool, bool, bool,
                            const std::uint32_t*, std::size_t, void*, decltype(log_of_version_3)*,
                            void (*)());
        instance_ = is_2 ? reinterpret_cast<Make2*>(make.address)(instance_name, fmi2_co_simulation,
                                                                  token, place.c_str(), &callbacks_,
                                                                  0, logs_all ? 1 : 0)
                         : reinterpret_cast<Make3*>(make.address)(
                               instance_name, token, place.c_str(), false, logs_all, false, false,
                               nullptr, 0, &code_, log_of_version_3, nullptr);
    });
    if (instance_ == nullptr) code_.fail(fmt::format("refused to start in {}", make.name));
}

// After an error only freeing is allowed, and after a fatal one nothing.
FmuCalls::~FmuCalls() {
    const auto call_last = [&](std::string_view name) {
        if (auto* const function =
                code_.find<void(void*)>(fmt::format("fmi{}{}", description_.version, name)))
            code_.call_last([&] { function(instance_); });
    };
    if (running_ && worst_status_ < fmi_error) call_last("Terminate");
    if (worst_status_ < fmi_fatal) call_last("FreeInstance");
}

FmuCalls::Function FmuCalls::find(std::string_view name) const {
    Function function{fmt::format("fmi{}{}", description_.version, name)};
    function.address = code_.find<void>(function.name);
    if (function.address == nullptr) throw PlantFailure{"lacks the function " + function.name};
    return function;
}

FmuCalls::Function& FmuCalls::accessor(bool sets, FmuType type) {
    Function& function = accessors_.at(sets ? 1 : 0).at(index_of(type));
    if (function.address == nullptr)
        function =
            find(fmt::format("{}{}", sets ? "Set" : "Get", type_name(type, description_.version)));
    return function;
}

template <typename... Arguments>
int FmuCalls::invoke(const Function& function, Arguments... arguments) {
    int status = fmi_ok;
    code_.call(function.name, [&] {
        status = reinterpret_cast<int (*)(void*, Arguments...)>(function.address)(instance_,
                                                                                  arguments...);
    });
    worst_status_ = std::max(worst_status_, status);
    return status;
}

void FmuCalls::require(const Function& function, int status) {
    if (status == fmi_ok || status == fmi_warning) return;
    const auto place = static_cast<std::size_t>(status);
    code_.fail(
        fmt::format("failed: {} returned {}", function.name,
                    place < status_names.size() ? status_names.at(place) : "an unknown status"));
}

void FmuCalls::call_plain(std::string_view name) {
    const Function function = find(name);
    require(function, invoke(function));
}

void FmuCalls::enter_initialisation() {
    const double tolerance = description_.tolerance.value_or(0);
    if (description_.version == 3) {
        const Function enter = find("EnterInitializationMode");
        return require(enter, invoke(enter, description_.tolerance.has_value(), tolerance,
                                     description_.start_time, false, 0.0));
    }
    const Function set_up = find("SetupExperiment");
    require(set_up, invoke(set_up, description_.tolerance ? 1 : 0, tolerance,
                           description_.start_time, 0, 0.0));
    call_plain("EnterInitializationMode");
}

void FmuCalls::exit_initialisation() {
    call_plain("ExitInitializationMode");
    running_ = true;
}

template <typename Value>
void FmuCalls::access(bool sets, const Batch& batch, Value* values) {
    const Function& function = accessor(sets, batch.type);
    const std::uint32_t* const references = batch.references.data();
    const std::size_t count = batch.references.size();
    require(function, description_.version == 2
                          ? invoke(function, references, count, values)
                          : invoke(function, references, count, values, batch.count));
}

/// Gives `visit` room for the batch's values, in the type that the FMU has for them.
template <typename Visit>
void FmuCalls::with_buffer(const Batch& batch, const Visit& visit) {
    if (buffer_.size() < batch.count) buffer_.resize(batch.count);
    const auto as = [&]<typename Value>(Value /*of_type*/) {
        visit(new (buffer_.data()) Value[batch.count]{});
    };
    switch (batch.type) {
    case FmuType::float32: return as(float{});
    case FmuType::float64: return as(double{});
    case FmuType::int8: return as(std::int8_t{});
    case FmuType::uint8: return as(std::uint8_t{});
    case FmuType::int16: return as(std::int16_t{});
    case FmuType::uint16: return as(std::uint16_t{});
    case FmuType::int32: return as(std::int32_t{});
    case FmuType::uint32: return as(std::uint32_t{});
    case FmuType::int64: return as(std::int64_t{});
    case FmuType::uint64: return as(std::uint64_t{});
    case FmuType::boolean: return description_.version == 2 ? as(int{}) : as(std::uint8_t{});
    case FmuType::string: break;
    }
}

void FmuCalls::set(const Batch& batch, std::span<const double> values) {
    with_buffer(batch, [&]<typename Value>(Value* buffer) {
        std::ranges::transform(values, buffer, nearest_value<Value>);
        access(true, batch, buffer);
    });
}

void FmuCalls::set_text(std::uint32_t reference, const std::vector<std::string>& texts) {
    std::vector<const char*> pointers(texts.size());
    std::ranges::transform(texts, pointers.begin(),
                           [](const std::string& text) { return text.c_str(); });
    access(true, {FmuType::string, {reference}, texts.size()}, pointers.data());
}

void FmuCalls::get(const Batch& batch, std::span<double> values) {
    with_buffer(batch, [&](auto* buffer) {
        access(false, batch, buffer);
        for (std::size_t i = 0; i < batch.count; ++i) values[i] = static_cast<double>(buffer[i]);
    });
}

bool FmuCalls::has_terminated() {
    int terminated = 0;
    const Function ask = find("GetBooleanStatus");
    return invoke(ask, fmi2_terminated, &terminated) <= fmi_warning && terminated != 0;
}

bool FmuCalls::do_step(double time, double length) {
    if (description_.version == 2) {
        const int status = invoke(do_step_, time, length, 1);
        if (status == fmi_discard && has_terminated()) return false;
        require(do_step_, status);
        return true;
    }
    bool has_event = false;
    bool terminates = false;
    bool is_early = false;
    double reached = 0;
    const int status =
        invoke(do_step_, time, length, true, &has_event, &terminates, &is_early, &reached);
    if (status != fmi_discard || !terminates) require(do_step_, status);
    return !terminates;
}

}  // namespace liftbench::bench
