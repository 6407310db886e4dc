// The test messages. All of one follows from its flow, its length and its serial number in that flow,
// so a reader can check it without asking the sender.
#pragma once
#include <vector>

#include "basics.h"

struct Header {
    uint64_t word;

    static Header of(uint16_t info, uint16_t length, uint32_t address) {
        return {uint64_t(info) << 48 | uint64_t(length) << 32 | address};
    }
    uint16_t info() const { return word >> 48; }
    int length() const { return uint16_t(word >> 32); }
    uint32_t address() const { return word; }
    int payload_words() const { return (length() + 7) / 8; }
};

// The info has the serial's low 16 bits, multiplied so that a short run toggles every bit.
// The first payload byte has the next 8.
constexpr int64_t INFO_SERIALS = 1 << 16, MESSAGE_SERIALS = 1 << 24;
constexpr uint16_t INFO_FACTOR = 0x0101, INFO_INVERSE = 0xFF01;
static_assert(uint16_t(INFO_FACTOR * INFO_INVERSE) == 1);

inline uint16_t info_of(int64_t serial) { return serial * INFO_FACTOR; }
inline int64_t serial_of(Header header) { return uint16_t(uint32_t(header.info()) * INFO_INVERSE); }

class Payload {
public:
    Payload() = default;
    Payload(uint32_t from, uint32_t to, Header header)
        : key(mix(mix(uint64_t(from) << 32 | to) + (header.word >> 32))), length(header.length()) {}

    void set_serial(int64_t serial) { high = serial / INFO_SERIALS; }
    int64_t learn_serial(Header header, uint64_t first_word) {
        high = first_word ^ key;
        return high * INFO_SERIALS + serial_of(header);
    }

    // Not zero past the length, where the sender must ignore it.
    uint64_t word(int index) const { return index ? mix(key + index + (uint64_t(high) << 32)) : key ^ high; }
    uint64_t mask(int index) const { return length >= 8 * index + 8 ? ~0ull : ~(~0ull << 8 * (length % 8)); }

private:
    uint64_t key = 0;
    int length = 0;
    uint8_t high = 0;
};

// What happened at a node's queues, for the checker.
struct Event {
    enum Kind { TAKEN, TAKEN_BAD, DELIVERED, FAILED, IDLE, RESET, BREACH } kind;
    Ticks time;
    int node;
    Header header;
    int64_t serial;
    int detail;  // the reason of FAILED and TAKEN_BAD, rx_fresh of DELIVERED
};

struct Log {
    int node;
    Ticks now = 0;
    std::vector<Event> events{};
    std::string breach{};

    void add(Event::Kind kind, Header header = {}, int64_t serial = 0, int detail = 0) {
        events.push_back({kind, now, node, header, serial, detail});
    }

    void complain(const std::string& what) {
        if (!breach.empty()) return;
        breach = what;
        add(Event::BREACH);
    }
};
