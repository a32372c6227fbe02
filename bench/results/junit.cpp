#include <algorithm>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <pugixml.hpp>

#include <liftbench/bench/results/file_kind.hpp>
#include <liftbench/bench/results/junit.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr const char* junit_tail = "</testsuite>\n</testsuites>\n";

/// XML 1.0 has no way to write most control characters, nor U+FFFE and U+FFFF.
std::string xml_line(std::string_view text) {
    std::string safe = printable(text);
    for (const auto& [banned, shown] :
         {std::pair{"\xEF\xBF\xBE", R"(\xef\xbf\xbe)"}, {"\xEF\xBF\xBF", R"(\xef\xbf\xbf)"}}) {
        for (std::size_t at = 0; (at = safe.find(banned, at)) != std::string::npos;)
            safe.replace(at, 3, shown);
    }
    return safe;
}

void set_xml_text(pugi::xml_node element, const std::string& text) {
    std::istringstream lines{text};
    std::string safe;
    for (std::string line; std::getline(lines, line);) safe += xml_line(line) + '\n';
    element.text() = safe.c_str();
}

void set_xml_attribute(pugi::xml_node element, const char* name, std::string_view value) {
    element.append_attribute(name) = xml_line(value).c_str();
}

/// The type and message of a failure: whichever went wrong first.
std::pair<std::string, std::string> first_cause(const Result& result) {
    const auto error = std::ranges::find(result.violations, Severity::error, &Violation::severity);
    const bool violated = error != result.violations.end();
    if (const auto& failure = result.failure;
        failure && (!violated || failure->time <= error->time)) {
        return {
            failure->step == 0 ? "always" : "step",
            fmt::format("{}:{}: {}", failure->where.file, failure->where.line, failure->expected)};
    }
    if (!violated) return {"fail", "the firmware broke a rule"};
    return {error->monitor, fmt::format("{}: {}", error->monitor, error->detail)};
}

}  // namespace

std::string junit_case(const Result& result, const JunitCase& about) {
    pugi::xml_document document;
    pugi::xml_node testcase = document.append_child("testcase");
    set_xml_attribute(testcase, "name", about.name);
    set_xml_attribute(testcase, "classname", about.group);
    set_xml_attribute(testcase, "time", fmt::format("{:.3f}", to_seconds(about.took)));
    if (!result.tags.empty() || !result.requirements.empty()) {
        pugi::xml_node properties = testcase.append_child("properties");
        const auto add = [&](std::string_view name, const std::string& value) {
            const pugi::xml_node property = properties.append_child("property");
            set_xml_attribute(property, "name", name);
            set_xml_attribute(property, "value", value);
        };
        for (const std::string& tag : result.tags) add("tag", tag);
        for (const std::string& requirement : result.requirements) add("requirement", requirement);
    }
    const auto verdict = [&](const char* tag, std::string_view type, std::string_view message) {
        const pugi::xml_node element = testcase.append_child(tag);
        if (!type.empty()) set_xml_attribute(element, "type", type);
        set_xml_attribute(element, "message", message);
        set_xml_text(element, about.explanation);
    };
    if (result.verdict == Verdict::fail) {
        const auto [type, message] = first_cause(result);
        verdict("failure", type, message);
    }
    if (result.verdict == Verdict::invalid)
        verdict("error", about.finished ? "invalid" : "unfinished", result.reason);
    if (result.verdict == Verdict::skipped) verdict("skipped", "", result.reason);

    const std::string output =
        (result.verdict == Verdict::pass ? about.explanation : "") + about.node_output;
    if (!output.empty()) set_xml_text(testcase.append_child("system-out"), output);
    std::string warnings;
    for (const std::string& warning : result.warnings) warnings += "warning: " + warning + '\n';
    if (!warnings.empty()) set_xml_text(testcase.append_child("system-err"), warnings);

    std::ostringstream text;
    testcase.print(text, "  ", pugi::format_default, pugi::encoding_utf8, 1);
    return text.str();
}

bool shows_a_pass(const std::filesystem::path& junit) {
    pugi::xml_document document;
    if (kind_of_file(junit) != FileKind::junit || !document.load_file(junit.c_str())) return false;
    const pugi::xml_node all = document.child("testsuites");
    return all.attribute("failures").as_ullong() == 0 && all.attribute("errors").as_ullong() == 0;
}

JunitFile::JunitFile(const std::filesystem::path& path, const JunitCases& unfinished)
    : file_{path} {
    file_.append(head(unfinished.count), unfinished.xml + junit_tail);
}

void JunitFile::add(std::string_view testcase, Verdict verdict, Duration took,
                    const JunitCases& unfinished) {
    file_.append(testcase, unfinished.xml + junit_tail);
    ++cases_;
    ++counts_[verdict];
    took_ += took;
    file_.rewrite_start(head(unfinished.count));
}

void JunitFile::set_unfinished(const JunitCases& unfinished) {
    file_.append("", unfinished.xml + junit_tail);
    file_.rewrite_start(head(unfinished.count));
}

// The head of the file, padded to one length, so that the counts can be written over as they grow.
std::string JunitFile::head(std::uint64_t unfinished) const {
    const std::string counts = fmt::format(
        R"(name="liftbench" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")",
        cases_ + unfinished, counts_.at(Verdict::fail), counts_.at(Verdict::invalid) + unfinished,
        counts_.at(Verdict::skipped), to_seconds(took_));
    return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{:<160}\n{:<160}\n",
                       "<testsuites " + counts + ">", "<testsuite " + counts + ">");
}

}  // namespace liftbench::bench
