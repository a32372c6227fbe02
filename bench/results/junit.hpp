#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include <liftbench/bench/results/file_with_tail.hpp>
#include <liftbench/bench/rig/result.hpp>

namespace liftbench::bench {

struct JunitCase {
    std::string name;
    std::string group;
    Duration took{0};         ///< on the wall clock
    std::string explanation;  ///< the whole summary
    std::string node_output;
    bool finished = true;  ///< if not, the error has the type `unfinished`
};

struct JunitCases {
    std::string xml;
    std::uint64_t count = 0;
};

/// One run as a `testcase` element.
std::string junit_case(const Result& result, const JunitCase& about);

/// Whether this is a JUnit file of liftbench's with no failure and no error.
bool shows_a_pass(const std::filesystem::path& junit);

/// A JUnit report that is whole after every case, and keeps none in memory. The errors of
/// `unfinished` follow the cases, until the next call replaces them. Throws UserError.
class JunitFile {
public:
    explicit JunitFile(const std::filesystem::path& path, const JunitCases& unfinished = {});

    void add(std::string_view testcase, Verdict verdict, Duration took,
             const JunitCases& unfinished = {});
    void set_unfinished(const JunitCases& unfinished);

private:
    std::string head(std::uint64_t unfinished) const;

    FileWithTail file_;
    std::uint64_t cases_ = 0;
    std::map<Verdict, std::uint64_t> counts_{
        {Verdict::fail, 0}, {Verdict::invalid, 0}, {Verdict::skipped, 0}};
    Duration took_{0};
};

}  // namespace liftbench::bench
