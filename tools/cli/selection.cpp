#include "selection.hpp"

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/inspect/frame_text.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/j1939.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>

namespace liftbench::cli {
namespace {

volatile std::sig_atomic_t told_to_end = 0;

void end_input_on_signals() {
    struct sigaction action{};
    action.sa_handler = [](int) { told_to_end = 1; };
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction before{};
        sigaction(signal, nullptr, &before);
        const bool nohup = signal == SIGHUP && before.sa_handler == SIG_IGN;
        if (!nohup) sigaction(signal, &action, nullptr);
    }
}

std::vector<const dbc::Database*> databases_of(const bench::KnownBuses& buses) {
    std::vector<const dbc::Database*> databases;
    for (const auto& [channel, bus] : buses.all()) databases.push_back(&bus.database);
    return databases;
}

/// Where diagnostics usually are: the upper standard IDs, and the two PGNs of ISO 15765-2.
bool is_diagnostic(FrameId id) {
    if (!id.is_extended()) return id.number() >= 0x600;
    return j1939::group_of(id) == 0xDA00 || j1939::group_of(id) == 0xDB00;
}

}  // namespace

std::string warning_line(const Location& where, const std::string& cause) {
    return fmt::format("{}\n", InputError{where, "warning: " + cause}.what());
}

void print_warning(const Location& where, const std::string& cause) {
    std::fputs(warning_line(where, cause).c_str(), stderr);
}

Selection::Selection(const CanOptions& options)
    : capture_{options.capture, options.bus,
               [this] {
                   if (on_idle) on_idle();
                   return told_to_end == 0;
               },
               [this](const Location& where, const std::string& cause) { warn(where, cause); }},
      finder_{buses(), [this](const std::string& cause) { warn({capture_.name()}, cause); }},
      filter_{databases_of(buses()), options.only, options.changes},
      ids_chosen_{!options.only.empty()},
      j1939_{j1939_reassembler(listener())},
      isotp_{options.isotp ? isotp_reassembler(listener()) : nullptr},
      left_{options.count},
      from_file_{std::filesystem::is_regular_file(options.capture.source)} {
    end_input_on_signals();
}

Reassembler::Listener Selection::listener() {
    const auto whole = [this](const Transfer& transfer) {
        any_isotp_ = any_isotp_ || transfer.protocol == Transfer::Protocol::isotp;
        const dbc::Message* message = finder_.find(transfer.head.channel, transfer.head.id);
        if (!filter_.passes(transfer.head, transfer.data, message)) return;
        --left_;
        on_transfer(transfer, message);
    };
    const auto broken = [this](const Transfer& transfer, std::string_view cause) {
        const LogFrame& head = transfer.head;
        any_isotp_ = any_isotp_ || transfer.protocol == Transfer::Protocol::isotp;
        if (!filter_.names(head.id, finder_.find(head.channel, head.id))) return;
        std::string when;
        if (head.timed) append_seconds(when = " at ", head.time);
        warn({capture_.name()},
             fmt::format("the {} transfer of {} on {} breaks off{} after {} of {} bytes: {}",
                         bench::name_of(transfer.protocol), hex_id(head.id), head.channel,
                         head.timed ? when + " s" : "", transfer.data.size(), transfer.length,
                         cause));
    };
    return {whole, broken};
}

bool Selection::carries_isotp(const LogFrame& frame, const dbc::Message* message) const {
    if (ids_chosen_) return filter_.names(frame.id, message);
    return is_diagnostic(frame.id) && (message == nullptr || !message->cycle_time);
}

// On a bus that is not known as J1939, an announced transfer may still show that it is.
void Selection::follow_j1939(const LogFrame& frame) {
    if (on_transfer && finder_.bus_of(frame.channel).j1939) {
        j1939_->take(frame);
    } else if (j1939::group_of(frame.id) == j1939::connection_group && frame.length == 8) {
        finder_.suggest_j1939(frame.channel, j1939::announced_id(frame.id, frame.classic().data));
    }
}

void Selection::end_transfers() {
    if (left_ == 0) return;
    j1939_->end();
    if (isotp_) isotp_->end();
    if (isotp_ && !any_isotp_ && !ids_chosen_ && !fault_)
        warn({capture_.name()},
             "no ISO-TP transfer is on the usual diagnostic IDs; name others with --only");
}

bool Selection::failed() const { return fault_ != nullptr || (from_file_ && told_to_end != 0); }

int Selection::exit_code() const {
    if (fault_) std::rethrow_exception(fault_);
    if (failed()) {
        fmt::print(stderr, "{}: interrupted before its end\n", capture_.name());
    } else if (capture_.lost() > 0) {
        fmt::print(stderr,
                   "{}: {} frames were lost, because they came faster than they were read\n",
                   capture_.name(), capture_.lost());
    } else {
        return 0;
    }
    return exit_incomplete;
}

bool Selection::next(LogFrame& frame) {
    try {
        return capture_.next(frame);
    } catch (const UserError&) {
        fault_ = std::current_exception();
        return false;
    }
}

}  // namespace liftbench::cli
