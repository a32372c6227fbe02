#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <unordered_set>
#include <utility>

#include <recording.pb.h>

#include <liftbench/bench/results/recorded_messages.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench::recorded {
namespace {

using recording::Definitions;

constexpr std::size_t part_bytes = std::size_t{256} << 10;
constexpr std::size_t most_definition_bytes = std::size_t{256} << 20;
constexpr std::size_t most_messages = 60'000;
constexpr std::size_t longest_message = 65535;

/// Like `stored_text`, but a comment keeps its line ends.
std::string stored_comment(std::string_view comment) {
    comment = comment.substr(0, longest_text);
    std::string text;
    for (std::size_t end = comment.find('\n'); end != std::string_view::npos;
         end = comment.find('\n')) {
        (text += printable(comment.substr(0, end))) += '\n';
        comment.remove_prefix(end + 1);
    }
    return text + printable(comment);
}

class DefinitionWriter {
public:
    explicit DefinitionWriter(const std::function<void(const Definitions&)>& write)
        : write_{write} {}

    void add(const MessageInfo& message) {
        for (const dbc::Signal& signal : message.signals) add(signal);
        Definitions::Message& out = *part_.add_messages();
        out.set_id(message.id.raw());
        out.set_bus(message.bus);
        out.set_name(stored_text(message.name));
        out.set_comment(stored_comment(message.comment));
        out.set_length(static_cast<std::uint32_t>(message.length));
        out.set_signals(static_cast<std::uint32_t>(message.signals.size()));
        out.set_fd(message.fd);
        out.set_switches_bitrate(message.switches_bitrate);
        out.set_j1939(message.j1939);
        out.set_gmlan(message.gmlan);
        for (const std::string& sender : message.senders) out.add_senders(stored_text(sender));
        if (message.node) out.set_node(static_cast<std::uint32_t>(*message.node));
        if (message.sender == MessageInfo::Sender::optional_node)
            out.set_duty(Definitions::Message::OPTIONAL);
        if (message.sender == MessageInfo::Sender::nobody)
            out.set_duty(Definitions::Message::ABSENT);
        out.set_period_ns(message.period.count());
        out.set_usual_period_ns(message.usual_period.count());
        out.set_on_change(message.on_change);
        out.set_least_gap_ns(message.sending.least_gap.count());
        added(out.ByteSizeLong());
    }

    std::size_t finish() {
        part_.set_last(true);
        write_(part_);
        return count_;
    }

private:
    void add(const dbc::Signal& signal) {
        using Type = dbc::Signal::Type;
        const std::uint32_t table = table_of(signal.labels.get());
        Definitions::Signal& out = *part_.add_signals();
        out.set_name(stored_text(signal.name));
        out.set_unit(stored_text(signal.unit));
        out.set_comment(stored_comment(signal.comment));
        out.set_first_bit(static_cast<std::uint32_t>(signal.first_bit));
        out.set_bits(static_cast<std::uint32_t>(signal.bits));
        out.set_big_endian(signal.big_endian);
        if (signal.type == Type::signed_integer) out.set_type(Definitions::Signal::SIGNED);
        if (signal.type == Type::floating) out.set_type(Definitions::Signal::FLOAT);
        out.set_factor(signal.factor);
        out.set_offset(signal.offset);
        out.set_labels(table);
        if (signal.multiplexer)
            out.set_multiplexer(static_cast<std::uint32_t>(*signal.multiplexer));
        for (const auto [first, last] : signal.cases) {
            Definitions::Signal::Range& range = *out.add_cases();
            range.set_first(first);
            range.set_last(last);
        }
        if (signal.limits) {
            out.mutable_limits()->set_least(signal.limits->least);
            out.mutable_limits()->set_most(signal.limits->most);
        }
        added(out.ByteSizeLong());
    }

    /// A table that several signals share is stored once.
    std::uint32_t table_of(const dbc::Labels* labels) {
        if (labels == nullptr || labels->empty()) return 0;
        const auto [table, fresh] =
            tables_.emplace(labels, static_cast<std::uint32_t>(tables_.size() + 1));
        if (!fresh) return table->second;
        for (const auto& [raw, text] : *labels) {
            Definitions::Label& out = *part_.add_labels();
            out.set_table(table->second);
            out.set_raw(raw);
            out.set_text(stored_text(text));
            added(out.ByteSizeLong());
        }
        return table->second;
    }

    void added(std::size_t bytes) {
        ++count_;
        bytes_ += bytes;
        if (bytes_ < part_bytes) return;
        write_(part_);
        part_.Clear();
        bytes_ = 0;
    }

    const std::function<void(const Definitions&)>& write_;
    Definitions part_;
    std::map<const dbc::Labels*, std::uint32_t> tables_;
    std::size_t bytes_ = 0;
    std::size_t count_ = 0;
};

void require_defined_well(bool sound) {
    if (!sound) throw DamagedRecord{};
}

/// Each multiplexer must be another signal of the message, and none may depend on itself.
void link_multiplexers(std::vector<dbc::Signal>& signals) {
    std::vector<std::size_t> reached_from(signals.size(), SIZE_MAX);
    for (std::size_t first = 0; first < signals.size(); ++first) {
        for (std::size_t place = first; reached_from[place] == SIZE_MAX;) {
            reached_from[place] = first;
            const std::optional<std::size_t> outer = signals[place].multiplexer;
            if (!outer) break;
            place = *outer;
            require_defined_well(place < signals.size() && reached_from[place] != first);
            signals[place].selects = true;
        }
    }
}

class DefinitionReader {
public:
    explicit DefinitionReader(const Header& header) : header_{header} {}

    void add(const Definitions& part) {
        count_ += static_cast<std::size_t>(part.labels_size()) +
                  static_cast<std::size_t>(part.signals_size()) +
                  static_cast<std::size_t>(part.messages_size());
        bytes_ += part.ByteSizeLong();
        require_defined_well(count_ <= most_definitions && bytes_ <= most_definition_bytes);
        for (const Definitions::Label& label : part.labels()) {
            if (label.table() == tables_.size() + 1)
                tables_.push_back(std::make_shared<dbc::Labels>());
            require_defined_well(label.table() > 0 && label.table() == tables_.size());
            (*tables_.back())[label.raw()] = printable(label.text());
        }
        for (const Definitions::Signal& signal : part.signals()) add(signal);
        for (const Definitions::Message& message : part.messages()) add(message);
    }

    MessageSet finish() {
        std::vector<std::string> buses(header_.buses.size());
        std::ranges::transform(header_.buses, buses.begin(), &Bus::name);
        return {std::move(messages_), {"the DBC"}, std::move(buses)};
    }

private:
    void add(const Definitions::Signal& in) {
        const bool floating = in.type() == Definitions::Signal::FLOAT;
        require_defined_well(in.bits() > 0 && in.bits() <= 8 * longest_message &&
                             (!floating || in.bits() == 32 || in.bits() == 64) &&
                             std::isfinite(in.factor()) && std::isfinite(in.offset()) &&
                             in.labels() <= tables_.size());
        dbc::Signal& signal = signals_.emplace_back(
            dbc::Signal{.name = printable(in.name()),
                        .unit = printable(in.unit()),
                        .comment = stored_comment(in.comment()),
                        .first_bit = in.first_bit(),
                        .bits = in.bits(),
                        .big_endian = in.big_endian(),
                        .factor = in.factor(),
                        .offset = in.offset(),
                        .decimal = dbc::decimal_scale(in.factor(), in.offset()),
                        .kind = dbc::Signal::Kind::mixed});
        if (floating) signal.type = dbc::Signal::Type::floating;
        if (in.type() == Definitions::Signal::SIGNED)
            signal.type = dbc::Signal::Type::signed_integer;
        if (in.labels() > 0) signal.labels = tables_[in.labels() - 1];
        if (in.has_multiplexer()) signal.multiplexer = in.multiplexer();
        for (const Definitions::Signal::Range& range : in.cases())
            signal.cases.push_back({range.first(), range.last()});
        if (in.has_limits()) signal.limits = {in.limits().least(), in.limits().most()};
    }

    void add(const Definitions::Message& in) {
        require_defined_well(messages_.size() < most_messages && in.bus() < header_.buses.size() &&
                             in.length() <= longest_message && in.signals() <= signals_.size());
        MessageInfo& message = messages_.emplace_back();
        message.id = FrameId::from_raw(in.id());
        message.bus = static_cast<BusIndex>(in.bus());
        require_defined_well(message.id.valid() && ids_.insert(message.bus_id().key()).second);
        message.name = message.family = printable(in.name());
        message.comment = stored_comment(in.comment());
        message.length = in.length();
        message.fd = in.fd();
        message.switches_bitrate = in.switches_bitrate();
        message.j1939 = in.j1939();
        message.gmlan = in.gmlan();
        message.from_dbc = true;
        message.initial = {.id = message.id, .bus = message.bus};
        const auto end = signals_.begin() + in.signals();
        message.signals.assign(std::move_iterator{signals_.begin()}, std::move_iterator{end});
        signals_.erase(signals_.begin(), end);
        link_multiplexers(message.signals);
        restore_sending(in, message);
    }

    void restore_sending(const Definitions::Message& in, MessageInfo& message) const {
        for (const std::string& sender : in.senders()) message.senders.push_back(printable(sender));
        if (in.has_node()) message.node = in.node();
        if (in.duty() == Definitions::Message::OPTIONAL)
            message.sender = MessageInfo::Sender::optional_node;
        if (in.duty() == Definitions::Message::ABSENT) message.sender = MessageInfo::Sender::nobody;
        message.period = Duration{in.period_ns()};
        message.usual_period = Duration{in.usual_period_ns()};
        message.on_change = in.on_change();
        message.sending.least_gap =
            std::clamp<Duration>(Duration{in.least_gap_ns()}, 0s, longest_run);
        const auto is_period = [](Duration period) {
            return period == never || (period >= Duration{0} && period <= longest_run);
        };
        require_defined_well((!in.has_node() || in.node() < header_.nodes.size()) &&
                             is_period(message.period) && is_period(message.usual_period));
    }

    const Header& header_;
    std::vector<std::shared_ptr<dbc::Labels>> tables_;
    std::deque<dbc::Signal> signals_;  // those whose message is yet to come
    std::vector<MessageInfo> messages_;
    std::unordered_set<std::uint64_t> ids_;
    std::size_t count_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace

std::string stored_text(std::string_view text) { return printable(text.substr(0, longest_text)); }

std::size_t store_messages(const MessageSet& messages,
                           const std::function<void(const Definitions&)>& write) {
    DefinitionWriter writer{write};
    for (const MessageInfo& message : messages.network()) {
        if (message.from_dbc) writer.add(message);
    }
    return writer.finish();
}

MessageSet restore_messages(const Header& header, const std::function<Definitions()>& read) {
    DefinitionReader reader{header};
    for (bool last = false; !last;) {
        const Definitions part = read();
        reader.add(part);
        last = part.last();
    }
    return reader.finish();
}

}  // namespace liftbench::bench::recorded
