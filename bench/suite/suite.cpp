#include <exception>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/bench/os/workers.hpp>
#include <liftbench/bench/suite/suite.hpp>
#include <liftbench/bench/suite/task.hpp>

namespace liftbench::bench {
namespace {

using Trouble = Outcome::Trouble;

/// How many runs may wait to be reported behind a long one. It bounds the suite's memory.
constexpr std::size_t most_waiting = 256;

class Suite {
public:
    Suite(const Plan& plan, const SuiteSettings& settings)
        : plan_{plan}, settings_{settings}, lone_{plan.size() == 1}, next_{plan.after({})} {}
    Suite(const Suite&) = delete;
    Suite& operator=(const Suite&) = delete;

    /// Runs that were started beyond the last one reported leave nothing behind.
    ~Suite() {
        workers_.reset();
        std::error_code gone;
        for (const auto& [number, slot] : slots_) {
            std::filesystem::remove(slot.task.recording, gone);
            std::filesystem::remove(slot.task.report, gone);
        }
    }

    Tally execute() {
        if (settings_.out != nullptr)
            settings_.out->set_unfinished(backlog_.emplace(plan_).errors());
        run_all();
        if (settings_.out != nullptr) settings_.out->discard_earlier();
        return tally_;
    }

private:
    struct Slot {
        Task task;
        std::optional<Outcome> outcome;
    };

    void run_all() {
        if (lone_ && next_) {
            const Task task = task_for(*next_);
            report(task, run_task(task));
            return;
        }
        while (!done_) {
            while (next_ && has_room_for(*next_) && !interrupt_caught()) start(*next_);
            if (slots_.empty()) break;
            if (interrupt_caught()) workers_->interrupt();
            collect();
        }
        // An interrupt that came between two runs must not look like a suite that passed.
        if (!done_ && next_ && tally_.invalid == 0) {
            const Task task = task_for(*next_);
            report(task, abandon(task, Trouble::none, "the run was interrupted"));
        }
    }

    Task task_for(const Job& job) const {
        const RunSpec& spec = *job.spec;
        Task task{.job = job, .label = label_of(job), .rerun = settings_.rerun(job)};
        if (const OutFolder* out = settings_.out) {
            task.recording = lone_ ? out->lone_recording() : out->recording(job.number, spec.name);
            task.report = lone_ ? out->lone_report() : out->report(job.number, spec.name);
            task.always_recorded = lone_ || !settings_.until_fail;
            task.in_cache = false;
        } else if (spec.realtime) {
            task.recording = kept::new_recording(spec.name);  // so that a crash can name it
        }
        if (lone_ || spec.realtime) task.observers = settings_.observers;
        if (lone_) task.driver = settings_.driver;
        return task;
    }

    bool has_room_for(const Job& job) const {
        if (slots_.empty()) return true;
        if (job.spec->realtime || slots_.begin()->second.task.job.spec->realtime) return false;
        return workers_->running() < settings_.jobs &&
               slots_.size() < settings_.jobs + most_waiting;
    }

    void start(Job job) {
        const Task& task = slots_.emplace(job.number, Slot{task_for(job)}).first->second.task;
        workers_->start(job.number, [&] { return pack(run_task(task)); });
        next_ = plan_.after(job);
    }

    void collect() {
        for (const Workers::Finished& finished : workers_->wait(100ms)) {
            Slot& slot = slots_.at(finished.ticket);
            slot.outcome = finished.death.empty() ? unpack_outcome(finished.answer)
                                                  : abandon(slot.task, Trouble::crash,
                                                            "the run's process " + finished.death);
        }
        while (!done_ && !slots_.empty()) {
            const Slot& first = slots_.begin()->second;
            if (!first.outcome) return;
            const Outcome outcome = *first.outcome;
            const Task task = first.task;
            slots_.erase(slots_.begin());
            report(task, outcome);
        }
    }

    void report(const Task& task, const Outcome& outcome) {
        const bool began = outcome.trouble == Trouble::none || outcome.trouble == Trouble::crash;
        tally_.count(outcome.verdict);
        const bool only_skips =
            tally_.skipped == tally_.total() && tally_.skipped >= plan_.specs().size();
        done_ = (settings_.until_fail &&
                 (outcome.verdict == Verdict::fail || outcome.trouble == Trouble::crash)) ||
                (!plan_.size() && only_skips);

        // The screen and the folder each get the result, even if the other is full.
        std::exception_ptr unwritten;
        try {
            write(task, outcome, began);
        } catch (const UserError&) {
            unwritten = std::current_exception();
        }
        if (outcome.trouble == Trouble::no_can_in_kernel) throw NoCanInKernel{outcome.reason};
        if (!began) throw UserError{outcome.reason};
        settings_.report(outcome);
        if (unwritten) std::rethrow_exception(unwritten);
    }

    void write(const Task& task, const Outcome& outcome, bool began) {
        if (!backlog_) return;
        OutFolder& out = *settings_.out;
        if (began && outcome.verdict != Verdict::skipped) out.discard_earlier();
        backlog_->remove_first();
        const Unfinished rest = done_ ? unreached(plan_, task.job) : backlog_->errors();
        out.add(outcome, rest);
        std::error_code missing;
        const bool has_report = std::filesystem::is_regular_file(task.recording, missing);
        if (!lone_ || !has_report) out.add_to_index(outcome, task.label, task.report, rest);
    }

    const Plan& plan_;
    const SuiteSettings& settings_;
    bool lone_;
    std::optional<Job> next_;
    std::map<std::uint64_t, Slot> slots_;  // started and not yet reported, by number
    std::unique_ptr<Workers> workers_ = std::make_unique<Workers>();
    std::optional<Backlog> backlog_;  // with `--out`
    Tally tally_;
    bool done_ = false;
};

}  // namespace

void Tally::count(Verdict verdict) {
    switch (verdict) {
    case Verdict::pass: ++pass; break;
    case Verdict::fail: ++fail; break;
    case Verdict::invalid: ++invalid; break;
    case Verdict::skipped: ++skipped; break;
    }
}

Verdict Tally::verdict(bool no_skips) const {
    if (fail > 0) return Verdict::fail;
    if (skipped > 0 && (no_skips || skipped == total())) return Verdict::skipped;
    return invalid > 0 ? Verdict::invalid : Verdict::pass;
}

Tally run_suite(const Plan& plan, const SuiteSettings& settings) {
    return Suite{plan, settings}.execute();
}

}  // namespace liftbench::bench
