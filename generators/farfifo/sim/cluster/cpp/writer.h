// The user logic that fills a node's send queue.
#pragma once
#include <unordered_map>

#include "message.h"

class Writer {
public:
    bool valid = false, start_bit = false;
    uint64_t data = 0;

    Writer(const NodeState& state, Log& log, uint64_t seed) : state(state), log(log), random(seed, 2 * log.node) {}

    void add(const Stream& stream, std::vector<uint32_t> destinations) {
        sources.push_back({stream, std::move(destinations), double(stream.start)});
    }

    bool in_message() const { return (words_left && !header_due) || cut_short; }
    bool finished() const { return sources.empty() && !words_left && !cut_short; }

    void offer(bool halted) {
        if (valid) return;
        if (!words_left && !halted) compose();
        valid = words_left && !state.paused && random.chance(state.write_duty);
        start_bit = valid ? header_due : random.next() & 1;
        data = !valid ? random.next() : header_due ? header.word : payload.word(index);
    }

    void taken() {
        valid = false;
        words_left--;
        if (!header_due) return void(index++);
        header_due = false;
        cut_short = refusal == CUT_SHORT;
        log.add(refusal ? Event::TAKEN_BAD : Event::TAKEN, header, serial, refusal);
        if (!refusal) serials[header.address()]++;
    }

    // A careless user finishes the message that a reset broke, and the endpoint must drop those words.
    void halt(bool careless) {
        if (header_due || !careless) words_left = valid = header_due = false;
        cut_short = false;
    }

private:
    struct Source : Stream {
        std::vector<uint32_t> destinations;
        double due;
    };

    void compose() {
        for (size_t tried = 0; tried < sources.size(); tried++) {
            const auto source = sources.begin() + turn++ % sources.size();
            if (!source->messages || log.now >= source->stop) {
                sources.erase(source);
            } else if (log.now >= source->due) {
                return compose_from(*source);
            }
        }
        if (cut_short) begin(0, state.address ^ 1, BAD_LENGTH);  // only a start bit ends the message before it
    }

    void compose_from(Source& source) {
        const uint32_t to = source.destinations[random.next() % source.destinations.size()];
        const int length = random.between(source.shortest, source.longest);
        if (random.chance(state.bad_messages)) return compose_bad(to, length);
        begin(length, to, 0);
        source.messages--;
        source.due += length * source.ticks_per_byte;
    }

    void compose_bad(uint32_t to, int length) {
        const int64_t addresses[] = {state.address, 0xFFFFFFFF, state.address | ~state.netmask,
                                     random.between(0xE0000000, 0xEFFFFFFF), state.address ^ 0x01000000};
        const int64_t too_long[] = {state.longest_message + 1, random.between(state.longest_message + 1, 0xFFFF)};
        switch (random.next() % 5) {
            case 0:
                return begin(0, to, BAD_LENGTH);
            case 1:
                begin(too_long[random.next() % 2], to, BAD_LENGTH);
                words_left = std::min<int64_t>(words_left, random.between(1, 2 * state.longest_message / 8));
                return;
            case 2:
                begin(length, to, CUT_SHORT);
                words_left = random.between(1, words_left - 1);
                return;
            case 3:
                return begin(length, addresses[random.next() % (state.gateway ? 4 : 5)], BAD_ADDRESS);
            default:
                if (!cut_short) words_left = random.between(1, 3);  // words outside any message
        }
    }

    void begin(int length, uint32_t to, int reason) {
        // A bad message borrows a serial far from those in flight.
        serial = (reason == BAD_ADDRESS ? 0 : serials[to]) + (reason ? INFO_SERIALS / 2 : 0);
        header = Header::of(info_of(serial), length, to);
        payload = Payload(state.address, to, header);
        payload.set_serial(serial);
        refusal = reason;
        header_due = true;
        index = 0;
        words_left = 1 + header.payload_words();
    }

    const NodeState& state;
    Log& log;
    Random random;
    std::vector<Source> sources;
    size_t turn = 0;
    std::unordered_map<uint32_t, int64_t> serials;
    Header header{};
    Payload payload;
    int64_t serial = 0;
    int refusal = 0, index = 0, words_left = 0;
    bool header_due = false, cut_short = false;
};
