#pragma once

#include <array>
#include <span>
#include <string>

#include <liftbench/bench/user_plant/fmu_description.hpp>
#include <liftbench/bench/user_plant/plant_code.hpp>

namespace liftbench::bench {

/// One instance of an FMU for co-simulation, and the calls that the bench makes of it, in either
/// version of the standard. A call that does not succeed throws PlantFailure.
class FmuCalls {
public:
    /// Variables of one type that go in one call. `count` is their number of elements in all.
    struct Batch {
        FmuType type = FmuType::float64;
        std::vector<std::uint32_t> references;
        std::size_t count = 0;
    };

    /// Instantiates the FMU. The arguments must outlive this object.
    FmuCalls(PlantCode& code, const FmuDescription& description,
             const std::filesystem::path& resources, bool logs_all);
    FmuCalls(const FmuCalls&) = delete;
    FmuCalls& operator=(const FmuCalls&) = delete;
    ~FmuCalls();

    /// Structural parameters are set between these two, which only FMI 3 has.
    void enter_configuration() { call_plain("EnterConfigurationMode"); }
    void exit_configuration() { call_plain("ExitConfigurationMode"); }

    void enter_initialisation();
    void exit_initialisation();

    /// A value stops at what its type can hold.
    void set(const Batch& batch, std::span<const double> values);
    void set_text(std::uint32_t reference, const std::vector<std::string>& texts);
    void get(const Batch& batch, std::span<double> values);

    /// False if the FMU has ended its simulation in this step.
    bool do_step(double time, double length);

private:
    /// What FMI 2 calls fmi2CallbackFunctions.
    struct Callbacks {
        void (*logger)(void*, const char*, int, const char*, const char*, ...);
        void* (*allocate)(std::size_t, std::size_t);
        void (*free)(void*);
        void (*step_finished)(void*, int);
        void* environment;
    };

    /// A function of the FMU, which is looked up when it is first needed.
    struct Function {
        std::string name;
        void* address = nullptr;
    };

    Function find(std::string_view name) const;
    Function& accessor(bool sets, FmuType type);
    template <typename... Arguments>
    int invoke(const Function& function, Arguments... arguments);
    void require(const Function& function, int status);
    void call_plain(std::string_view name);
    template <typename Value>
    void access(bool sets, const Batch& batch, Value* values);
    template <typename Visit>
    void with_buffer(const Batch& batch, const Visit& visit);
    bool has_terminated();

    PlantCode& code_;
    const FmuDescription& description_;
    Callbacks callbacks_;
    void* instance_ = nullptr;
    int worst_status_ = 0;
    bool running_ = false;
    Function do_step_;
    std::array<std::array<Function, 12>, 2> accessors_;  // the getters and the setters, by type
    std::vector<std::uint64_t> buffer_;
};

}  // namespace liftbench::bench
