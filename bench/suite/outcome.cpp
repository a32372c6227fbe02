#include <array>

#include <liftbench/bench/suite/outcome.hpp>

namespace liftbench::bench {
namespace {

auto texts_of(Outcome& outcome) {
    return std::array{&outcome.reason, &outcome.summary, &outcome.json, &outcome.junit,
                      &outcome.messages};
}

}  // namespace

std::string pack(Outcome outcome) {
    std::string bytes;
    const auto put = [&](const auto& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    };
    put(outcome.verdict);
    put(outcome.trouble);
    put(outcome.took);
    for (const std::string* text : texts_of(outcome)) {
        put(text->size());
        bytes += *text;
    }
    return bytes;
}

Outcome unpack_outcome(std::string_view bytes) {
    const auto get = [&](auto& value) {
        bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
        bytes = bytes.substr(sizeof value);
    };
    Outcome outcome;
    get(outcome.verdict);
    get(outcome.trouble);
    get(outcome.took);
    for (std::string* text : texts_of(outcome)) {
        std::size_t size = 0;
        get(size);
        *text = bytes.substr(0, size);
        bytes = bytes.substr(size);
    }
    return outcome;
}

}  // namespace liftbench::bench
