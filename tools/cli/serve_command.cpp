#include "serve_command.hpp"

#include <fmt/format.h>

#include <liftbench/bench/config/inputs.hpp>
#include <liftbench/bench/control/admission.hpp>
#include <liftbench/bench/control/session.hpp>
#include <liftbench/bench/os/workers.hpp>
#include <liftbench/bench/suite/suite.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "run_command.hpp"

namespace liftbench::cli {
namespace {

/// The first client to be admitted, or none after an interrupt.
Descriptor await_client(const bench::Listener& listener) {
    print(fmt::format("listening on {}{}\n", printable(listener.address()),
                      listener.token().empty() ? "" : "?token=" + listener.token()));
    bench::Admission admission{listener};
    Descriptor client;
    while (!client && !bench::interrupt_caught()) client = admission.next(20ms);
    return client;
}

}  // namespace

int serve_command(const std::string& program, const bench::Options& options,
                  const ServeOptions& serve) {
    bench::RunSpec spec = bench::resolve_served(options, serve.input);
    std::vector<std::filesystem::path> taken;
    if (!serve.force) taken = input_files(options, {&spec, 1});
    if (serve.out) check_out_folder(*serve.out, taken);
    bench::catch_interrupts();

    std::optional<bench::OutFolder> out;
    Descriptor client;
    {
        // A bad address is refused before the folder is touched.
        const bench::Listener listener{serve.listen};
        if (serve.out) out.emplace(*serve.out, serve.force);
        client = await_client(listener);
    }
    bench::Session session{std::move(client), std::move(spec)};
    Console console;
    const bench::SuiteSettings settings{
        .out = out ? &*out : nullptr,
        .observers = {&console, &session},
        .driver = &session.driver(),
        .rerun =
            [&](const bench::Job& job) {
                if (!session.rerun().empty()) return session.rerun();
                return command_line({program, "serve", "--listen", serve.listen}, options, job);
            },
        .report =
            [&](const bench::Outcome& outcome) {
                session.conclude(outcome);
                console.clear_line();
                print(outcome.summary);
            }};
    try {
        const bench::Plan plan{{session.spec()}, {}};
        return static_cast<int>(bench::run_suite(plan, settings).verdict(false));
    } catch (const UserError& error) {
        session.refuse(error.what());
        throw;
    }
}

}  // namespace liftbench::cli
