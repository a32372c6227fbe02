#include "job.hpp"

#include <sstream>
#include <stdexcept>

namespace liftbench::guest {

Job parse_job(const std::string& payload) {
    std::istringstream fields(payload);
    const auto text = [&fields] {
        std::string field;
        if (!std::getline(fields, field, '\0')) throw std::runtime_error("the job is cut short");
        return field;
    };
    const auto number = [&text] { return std::stoll(text()); };

    Job job;
    job.since_epoch = std::chrono::nanoseconds(number());
    job.file_mask = static_cast<mode_t>(number());
    const bool has_terminal = number() != 0;
    winsize size{};
    size.ws_row = static_cast<unsigned short>(number());
    size.ws_col = static_cast<unsigned short>(number());
    if (has_terminal) job.terminal = size;
    job.folder = text();
    for (auto left = number(); left > 0; --left) job.arguments.push_back(text());
    while (fields.peek() != EOF) job.environment.push_back(text());
    return job;
}

}  // namespace liftbench::guest
