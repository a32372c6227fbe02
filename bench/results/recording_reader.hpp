#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <liftbench/bench/results/recording.hpp>

namespace liftbench::bench {

/// Reads a recording in order of time. Beside the header, the reader holds one record in memory.
class RecordingReader {
public:
    enum class Ending : std::uint8_t {
        whole,
        cut_short,  ///< by a killed run or a full disk, or because the run is still going on
        damaged,
    };

    enum class Prelude : std::uint8_t { skip, keep };

    /// Reads the header. Throws UserError, which names `file`, if there is none or its version is
    /// newer than this release knows.
    RecordingReader(std::istream& input, const std::string& file, const PlantType& plant,
                    Prelude prelude = Prelude::skip);

    /// Reads only the run's name, whatever its plant. Throws as the constructor does.
    static std::string name_in(std::istream& input, const std::string& file);

    const recorded::Header& header() const { return header_; }

    /// The next entry, or nothing after the last entry of the last whole record.
    std::optional<recorded::Entry> next();

    /// Like `next`, but gives many entries at a time, without copies. They are valid until the next
    /// call.
    std::span<recorded::Entry> next_entries();

    /// How the recording ends. Known once `next` has given nothing.
    Ending ending() const { return ending_.value_or(Ending::cut_short); }

private:
    explicit RecordingReader(std::istream& input) : input_{input} {}

    void read_header(const std::string& file,
                     const std::function<void(const recording::Header&)>& take);
    MessageSet read_definitions(const std::string& file);
    std::optional<std::string> read_record();
    bool fill();
    void read_entries();

    std::istream& input_;
    Prelude prelude_ = Prelude::skip;
    recorded::Header header_;
    std::vector<recorded::Entry> entries_;
    std::size_t given_ = 0;
    Time latest_{0};
    Time latest_in_prelude_{0};
    std::optional<Ending> ending_;
};

}  // namespace liftbench::bench
