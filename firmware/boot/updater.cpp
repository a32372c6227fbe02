#include <algorithm>
#include <cstring>

#include <liftbench/firmware/boot/updater.hpp>

namespace liftbench::board {

using uds::Answer;
using uds::Refusal;

std::optional<ConfigPage> Flash::config() const {
    return ConfigPage::choose(read(map.config_page, config_room),
                              read(map.spare_config_page, config_room));
}

ValidityRecord Flash::record() const {
    ValidityRecord found;
    std::memcpy(&found, read(map.record_page, sizeof found).data(), sizeof found);
    return found;
}

bool Flash::has_application() const {
    return record().vouches_for(read(map.application_start, map.application_room));
}

Answer Updater::answer(Bytes request) {
    if (programming_) {
        switch (request[0]) {
        case uds::routine_control: return run_routine(request);
        case uds::request_download: return begin_download(request);
        case uds::transfer_data: return take_block(request);
        case uds::transfer_exit: return end_download();
        default: break;
        }
    }
    const std::optional<ConfigPage> config = flash_.config();
    const ValidityRecord record = flash_.record();
    Answer result = uds::answer(request, config ? config->crc() : 0,
                                record.mark == ValidityRecord::valid ? record.crc : 0);
    const bool entering = result.then == Answer::Then::enter_bootloader;
    if (entering) {
        result = (request[1] & uds::no_answer) != 0 ? Answer{}
                                                    : uds::session_began(uds::programming_session);
    }
    if (request[0] == uds::session_control && result.data[0] != uds::refused) {
        programming_ = entering;
        downloading_ = false;
    }
    return result;
}

Answer Updater::run_routine(Bytes request) {
    const auto refuse = [](Refusal why) { return Answer{uds::routine_control, why}; };
    if (request.size() < 4) return refuse(Refusal::wrong_length);
    if ((request[1] & ~uds::no_answer) != uds::start_routine)
        return refuse(Refusal::unknown_sub_function);
    const std::uint32_t routine = uds::number_in(request.subspan(2, 2));
    const auto status = [&](bool good) {
        if ((request[1] & uds::no_answer) != 0) return Answer{};
        return Answer{uds::routine_control | uds::answered, uds::start_routine, routine >> 8,
                      routine, good ? 0U : 1U};
    };
    if (routine == uds::erase_routine)
        return withdraw_record() ? status(true) : refuse(Refusal::programming_failed);
    if (routine != uds::check_routine) return refuse(Refusal::out_of_range);
    if (request.size() != 8) return refuse(Refusal::wrong_length);
    if (application_size_ == 0) return refuse(Refusal::out_of_sequence);

    const ValidityRecord record{application_size_, uds::number_in(request.subspan(4))};
    if (!record.vouches_for(flash_.read(map_.application_start, map_.application_room)))
        return status(false);
    const bool repeated =
        std::ranges::equal(flash_.read(map_.record_page, sizeof record), bytes_of(record));
    return repeated || flash_.program(map_.record_page, bytes_of(record))
               ? status(true)
               : refuse(Refusal::programming_failed);
}

Answer Updater::begin_download(Bytes request) {
    const auto refuse = [](Refusal why) { return Answer{uds::request_download, why}; };
    if (request.size() < 3) return refuse(Refusal::wrong_length);
    const std::size_t address_bytes = request[2] & 0x0FU;
    const std::size_t size_bytes = request[2] >> 4U;
    if (request.size() != 3 + address_bytes + size_bytes) return refuse(Refusal::wrong_length);
    const std::uint32_t start = uds::number_in(request.subspan(3, address_bytes));
    const std::uint32_t size = uds::number_in(request.last(size_bytes));
    const std::uint32_t room = start == map_.config_page ? config_room : map_.application_room;
    if (request[1] != 0 || address_bytes != 4 || size_bytes > 4 || size == 0 || size > room ||
        (start != map_.application_start && start != map_.config_page)) {
        return refuse(Refusal::out_of_range);
    }
    if (start == map_.application_start && !withdraw_record())
        return refuse(Refusal::programming_failed);
    downloading_ = true;
    start_ = start;
    size_ = size;
    received_ = 0;
    last_block_ = 0;
    return {uds::request_download | uds::answered, 0x20, uds::longest_request >> 8,
            uds::longest_request};
}

Answer Updater::take_block(Bytes request) {
    const auto refuse = [](Refusal why) { return Answer{uds::transfer_data, why}; };
    if (request.size() < 3) return refuse(Refusal::wrong_length);
    if (!downloading_) return refuse(Refusal::out_of_sequence);
    const Answer taken{uds::transfer_data | uds::answered, request[1]};
    if (received_ > 0 && request[1] == last_block_) return taken;  // its answer was lost
    if (request[1] != static_cast<std::uint8_t>(last_block_ + 1))
        return refuse(Refusal::wrong_block);

    const Bytes block = request.subspan(2);
    if (block.size() > size_ - received_) return refuse(Refusal::too_much_data);
    const bool last = block.size() == size_ - received_;
    if (start_ == map_.config_page ? !last || !ConfigPage::open(block)
                                   : !last && block.size() % map_.write_size != 0)
        return refuse(Refusal::out_of_range);
    if (!(start_ == map_.config_page ? write_config(block) : write_application(block))) {
        downloading_ = false;
        return refuse(Refusal::programming_failed);
    }
    received_ += static_cast<std::uint32_t>(block.size());
    ++last_block_;
    return taken;
}

Answer Updater::end_download() {
    if (!downloading_ || received_ < size_) return {uds::transfer_exit, Refusal::out_of_sequence};
    downloading_ = false;
    if (start_ == map_.application_start) application_size_ = size_;
    return {uds::transfer_exit | uds::answered};
}

bool Updater::write_application(Bytes block) {
    const std::uint32_t address = start_ + received_;
    for (std::uint32_t page = (address + map_.page_size - 1) / map_.page_size * map_.page_size;
         page < address + block.size(); page += map_.page_size) {
        if (!flash_.erase(page)) return false;
    }
    return flash_.program(address, block);
}

// The spare page keeps the board's address and bit rate meanwhile.
bool Updater::write_config(Bytes page) {
    if (const auto present = ConfigPage::open(flash_.read(map_.config_page, config_room))) {
        if (std::ranges::equal(present->bytes(), page)) return true;
        if (!flash_.erase(map_.spare_config_page) ||
            !flash_.program(map_.spare_config_page, present->bytes()))
            return false;
    }
    return flash_.erase(map_.config_page) && flash_.program(map_.config_page, page);
}

bool Updater::withdraw_record() {
    application_size_ = 0;
    return flash_.erase(map_.record_page);
}

}  // namespace liftbench::board
