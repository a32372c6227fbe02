#pragma once

#include <string>
#include <vector>

namespace liftbench::fuzz {

bool dbc_file(const std::string& input);
std::vector<std::string> dbc_seeds();

bool log_file(const std::string& input);
std::vector<std::string> log_seeds();

// `log_file` takes any format, and these lead it to one reader each.
std::vector<std::string> blf_seeds();
std::vector<std::string> pcap_seeds();
std::vector<std::string> trc_seeds();
std::vector<std::string> csv_seeds();
std::vector<std::string> busmaster_seeds();
std::vector<std::string> canutils_seeds();

}  // namespace liftbench::fuzz
