#include <liftbench/bench/os/output_file.hpp>
#include <liftbench/bench/report/report.hpp>
#include <liftbench/bench/suite/output_check.hpp>

#include "commands.hpp"
#include "recording_input.hpp"

namespace liftbench::cli {

int report_command(const std::string& recording, const std::optional<std::string>& output,
                   bool force) {
    RecordingInput input{recording};
    const std::string path = output.value_or(
        std::filesystem::path{recording == "-" ? "report" : recording}.replace_extension(".html"));
    if (!force && path != "-" &&
        (lower(path).ends_with(".lbr") || bench::same_file(path, recording))) {
        throw InputError{{printable(path)},
                         "the report would take the place of a recording; give it a name such as "
                         "report.html"};
    }
    if (!bench::is_standard_output(path))
        bench::check_output(path, bench::FileKind::report, {.force = force});
    bench::OutputFile file{path};
    const Time last =
        bench::write_report(input.reader(), [&](std::string_view html) { file.write(html); }, {});
    file.finish();
    if (!output) print(printable(path) + '\n');
    input.check_ending(last);
    return 0;
}

}  // namespace liftbench::cli
