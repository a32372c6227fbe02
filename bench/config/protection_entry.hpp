#pragma once

// `counter` and `checksum` under a bench file's `messages`. All of this throws InputError.

#include <string>

#include <liftbench/bench/config/bench_source.hpp>

namespace liftbench::bench {

Counter read_counter(const schema::MessageEntry::Counter& entry, const MessageInfo& message,
                     std::size_t signal, const FieldLines& lines, const std::string& path);

/// A checksum as the file gives it, for any number of messages.
class ChecksumEntry {
public:
    /// Loads the user's library, if the entry names one, and adds it to the bench's files.
    ChecksumEntry(const schema::MessageEntry::Checksum& entry, const BenchSource& source,
                  std::string path, BenchSpec& bench);

    /// Unless `keeps_counter`, this also gives the message's counter the range of its profile.
    void apply(MessageInfo& message, std::size_t signal, bool keeps_counter) const;

private:
    Location at(const std::string& key) const { return source_.lines.of(path_ + "." + key); }
    void refuse_settings_except(const std::vector<std::string>& allowed) const;
    void read_profile();
    void read_crc();
    void load_function(BenchSpec& bench);

    const schema::MessageEntry::Checksum& entry_;
    const BenchSource& source_;
    std::string path_;
    std::string kind_;
    std::size_t bits_ = 8;  // 0 for any size
    Checksum checksum_;
};

/// Refuses a counter and a checksum that do not go together.
void check_protection(const MessageInfo& message, const Location& where);

}  // namespace liftbench::bench
