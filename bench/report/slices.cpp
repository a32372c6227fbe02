#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <liftbench/bench/report/page.hpp>
#include <liftbench/bench/report/slices.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench {

bool ReportSlices::full() const {
    // For example, some 30 s of a lift's bus.
    constexpr std::size_t slice_bytes = std::size_t{96} << 10;
    return std::max({current_.frames.bytes().size(), current_.changes.bytes().size(),
                     current_.samples.size()}) >= std::max(slice_bytes, 4 * current_.opening);
}

void ReportSlices::mark_trouble() {
    current_.wanted = true;
    if (previous_) previous_->wanted = true;
}

void ReportSlices::cut(Time time) {
    if (previous_) write(*previous_, current_.from, false);
    previous_ = std::exchange(current_, Slice{time});
}

void ReportSlices::finish(Time time) {
    if (previous_) write(*previous_, current_.from, true);
    write(current_, time, true);
}

void ReportSlices::write(const Slice& slice, Time to, bool last) {
    if (!last && spent_ >= report_limit + (slice.wanted ? report_limit / 4 : 0)) return;
    const std::string html =
        json_element("slice", fmt::format("[{},{}]", to_seconds(slice.from), to_seconds(to))) +
        packed_element("frames", slice.frames.bytes()) +
        packed_element("changes", slice.changes.bytes()) + packed_element("samples", slice.samples);
    // The page unpacks all changes and samples as it opens, however well they compress.
    spent_ += std::max(html.size(), (slice.changes.bytes().size() + slice.samples.size()) / 2);
    sink_(html);
}

}  // namespace liftbench::bench
