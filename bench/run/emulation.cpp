#include <optional>

#include <fmt/format.h>

#include <liftbench/bench/nodes/emulated_node.hpp>
#include <liftbench/bench/nodes/emulator_process.hpp>
#include <liftbench/bench/run/emulation.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench {

class Emulation::State {
public:
    State(Rig& rig, OutsideEvents events)
        : rig_{rig},
          events_{std::move(events)},
          quantum_{bit_times(EmulatorProcess::quantum_bits, rig.spec().bitrate)},
          alarm_{rig.simulator(), sim::Phase::nodes, [this] { step(); }} {
        for (NodeIndex index = 0; index < rig.node_count(); ++index) {
            if (rig.spec().bench.nodes[index].placement == Placement::emulated) add(index);
        }
        process_ = std::make_unique<EmulatorProcess>(rig.spec().realtime);
        exchange();
    }

    bool all_heard() {
        const Duration timeout = rig_.spec().bench.start_timeout.value_or(2s);
        bool all = true;
        for (Board& board : boards_) {
            const Health health = board.node->health();
            if (health.failure) refuse(board, *health.failure);
            if (!health.heard && rig_.simulator().now() >= timeout) {
                refuse(board, fmt::format("sent no frame in {}, and is at {}",
                                          format_duration(timeout), locate(board)));
            }
            all = all && health.heard;
        }
        return all;
    }

private:
    struct Board {
        NodeIndex index;
        std::uint32_t number;
        std::string name;
        std::unique_ptr<EmulatedNode> node;
        std::string notes;
    };

    [[noreturn]] static void refuse(const Board& board, const std::string& what) {
        throw UserError{fmt::format("node {} {}{}", quote(board.name), what, board.notes)};
    }

    void add(NodeIndex index) {
        const NodeSpec& spec = rig_.spec().bench.nodes[index];
        *request_.add_setups() = board_setup(rig_.spec(), spec);

        EmulatedNode::Callbacks callbacks{
            .has_input = [this] { step_by(Time{0}); },
            .output = [this, &spec](std::string_view line) { events_.output(spec.name, line); },
            .motor_rested = events_.motor_rested};
        const auto number = static_cast<std::uint32_t>(boards_.size());
        boards_.push_back({index, number, spec.name});
        boards_.back().node = std::make_unique<EmulatedNode>(
            rig_, index, spec.wires_on_bus() ? &bus_wires() : nullptr, std::move(callbacks));
        rig_.mount(index, *boards_.back().node);
    }

    WirePort& bus_wires() {
        const auto live = [this](NodeIndex node) {
            const auto board = std::ranges::find(boards_, node, &Board::index);
            return board != boards_.end() && board->node->live();
        };
        if (!bus_wires_) {
            bus_wires_ = std::make_unique<BusWires>(
                rig_, WirePort::Callbacks{.live = live,
                                          .heard = [](NodeIndex /*node*/) {},
                                          .timed_out = events_.motor_rested});
        }
        return bus_wires_->port();
    }

    /// At the first boundary from `time` on that is still to come.
    void step_by(Time time) {
        if (time == never) return;
        const Time earliest = std::max({time, rig_.simulator().now(), stepped_at_ + 1ns});
        alarm_.set_no_later_than((earliest + quantum_ - 1ns) / quantum_ * quantum_);
    }

    void step() {
        stepped_at_ = rig_.simulator().now();
        for (const Board& board : boards_) {
            if (board.node->due() <= stepped_at_) add_step(board);
        }
        exchange();
        for (const Board& board : boards_) step_by(board.node->due());
    }

    schema::BoardStep& add_step(const Board& board) {
        schema::BoardStep& added = *request_.add_steps();
        added.set_board(board.number);
        board.node->hand_over(added);
        return added;
    }

    std::string locate(const Board& board) {
        add_step(board).set_locate(true);
        exchange();
        return reply_.reports(0).place();
    }

    void exchange() {
        process_->exchange(request_, reply_);
        for (int i = 0; i < reply_.reports_size(); ++i) {
            Board& board = boards_[request_.steps(i).board()];
            const schema::BoardReport& report = reply_.reports(i);
            for (const std::string& note : report.notes()) {
                board.notes += "\n    " + printable(note);
                events_.warn(fmt::format("node {}: {}", quote(board.name), printable(note)));
            }
            board.node->take(report);
            if (!report.failure().empty()) events_.check_health();
        }
        request_.Clear();
    }

    Rig& rig_;
    OutsideEvents events_;
    Duration quantum_;
    std::unique_ptr<BusWires> bus_wires_;
    std::vector<Board> boards_;
    std::unique_ptr<EmulatorProcess> process_;
    schema::EmulatorRequest request_;
    schema::EmulatorReply reply_;
    Time stepped_at_{-1};
    sim::Alarm alarm_;
};

Emulation::Emulation(Rig& rig, OutsideEvents events)
    : state_{std::make_unique<State>(rig, std::move(events))} {}

Emulation::~Emulation() = default;

bool Emulation::all_heard() { return state_->all_heard(); }

}  // namespace liftbench::bench
