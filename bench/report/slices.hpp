#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <liftbench/bench/report/report.hpp>
#include <liftbench/bench/report/rows.hpp>

namespace liftbench::bench {

/// Writes the dense part of a report in stretches of time, each of which can be read by itself.
/// Past `report_limit`, only the slices around trouble and the last two are written. Two slices are
/// in memory at a time.
class ReportSlices {
public:
    struct Slice {
        Time from{0};
        ReportRows frames;    ///< all frames; the page reads these only near its cursor
        ReportRows changes;   ///< every signal's value at `from`, and then each new one
        std::string samples;  ///< lines of JSON: the plant, the load, bus errors and node output
        std::size_t opening = 0;  ///< the bytes of `changes` that give the values at `from`
        bool wanted = false;      ///< written even past the limit
    };

    explicit ReportSlices(const ReportSink& sink) : sink_{sink} {}

    Slice& current() { return current_; }
    bool full() const;

    /// Something has gone wrong, so this slice and the one before it matter.
    void mark_trouble();

    /// Ends the current slice, and begins an empty one.
    void cut(Time time);
    void finish(Time time);

private:
    void write(const Slice& slice, Time to, bool last);

    const ReportSink& sink_;
    std::size_t spent_ = 0;
    std::optional<Slice> previous_;
    Slice current_;
};

}  // namespace liftbench::bench
