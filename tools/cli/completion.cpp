#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/lift/lift_type.hpp>
#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "project_template.hpp"
#include "usage.hpp"

namespace liftbench::cli {
namespace {

/// What may be offered as a value.
struct Offer {
    std::string words;
    bool files = false;
};

Offer offer_for(const CommandUsage& command, const OptionUsage& option) {
    const std::string name = option.names.empty() ? command.name : option.names.back();
    std::vector<std::string> words;
    if (name == "--bench") words = bench::shipped_names(bench::bench_files);
    if (name == "--building") words = bench::shipped_names(bench::building_files);
    if (name == "--controller") words = controller_kinds();
    if (name == "run") {
        words = bench::shipped_names(bench::scenario_files);
        words.insert(words.end(), {"demo", "suite"});
    }
    if (option.value == lower(option.value)) {  // a list of choices
        words = {option.value};
        std::ranges::replace(words[0], '|', ' ');
    }
    const auto names = [&](const char* word) {
        return option.value.find(word) != std::string::npos;
    };
    return {fmt::format("{}", fmt::join(words, " ")),
            names("FILE") || names("DIR") || names("PATH")};
}

std::string as_word(const std::string& text) { return shell_line({&text, 1}); }

std::string for_bash(const std::vector<CommandUsage>& commands) {
    std::string cases;
    std::string names = "--help --version";
    for (const CommandUsage& command : commands) {
        names += " " + command.name;
        std::string options = "--help";
        Offer positional;
        for (const OptionUsage& option : command.options) {
            const Offer offer = offer_for(command, option);
            if (option.names.empty()) positional = offer;
            for (const std::string& name : option.names) {
                options += " " + name;
                if (option.value.empty()) continue;
                cases += fmt::format("    \"{} {} \"*) words={} files={} ;;\n", command.name, name,
                                     as_word(offer.words), offer.files);
            }
        }
        cases += fmt::format("    \"{} \"*\" -\"*) words={} ;;\n", command.name, as_word(options));
        cases += fmt::format("    \"{} \"*) words={} files={} ;;\n", command.name,
                             as_word(positional.words), positional.files);
    }
    return fmt::format(R"(# Completion of liftbench for bash.
_liftbench() {{
    local words='' files=false word=$2 before=$3
    if [[ $word == = ]]; then
        word=
    elif [[ $before == = ]]; then
        before=${{COMP_WORDS[COMP_CWORD - 2]}}
    fi
    ((COMP_CWORD > 1)) || before=
    case "${{before:+${{COMP_WORDS[1]}}}} $before $word" in
    "  "*) words={} ;;
{}    esac
    mapfile -t COMPREPLY < <(
        compgen -W "$words" -- "$word"
        if $files; then compgen -f -- "$word"; fi
    )
}}
complete -o filenames -F _liftbench liftbench
)",
                       as_word(names), cases);
}

std::string zsh_specification(const CommandUsage& command, const OptionUsage& option,
                              const std::string& name) {
    std::string help;
    for (const char c : option.help) help += c == ']' ? "\\]" : std::string{c};
    std::string text = option.repeats ? "*" : "";
    if (!name.empty()) text += fmt::format("{}[{}]", name, help);
    if (option.value.empty()) return text;
    const Offer offer = offer_for(command, option);
    const std::string words = offer.words.empty() ? ":" : "compadd -- " + offer.words;
    return fmt::format("{}:{}:{{{}{}}}", text, option.value, words, offer.files ? "; _files" : "");
}

std::string for_zsh(const std::vector<CommandUsage>& commands) {
    std::string names;
    std::string cases;
    for (const CommandUsage& command : commands) {
        names += "    " + as_word(command.name + ":" + command.summary) + "\n";
        cases += command.name + ") _arguments --help";
        for (const OptionUsage& option : command.options) {
            for (const std::string& name :
                 option.names.empty() ? std::vector<std::string>{""} : option.names)
                cases += " \\\n    " + as_word(zsh_specification(command, option, name));
        }
        cases += " ;;\n";
    }
    return fmt::format(R"(#compdef liftbench
local -a choices=(
{})
if ((CURRENT == 2)); then
    _describe command choices
    return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                       names, cases);
}

}  // namespace

std::string completion_script(const std::vector<CommandUsage>& commands, const std::string& shell) {
    if (lower(shell) == "bash") return for_bash(commands);
    if (lower(shell) == "zsh") return for_zsh(commands);
    throw UserError{fmt::format("there is no completion for {}; use bash or zsh", quote(shell))};
}

}  // namespace liftbench::cli
