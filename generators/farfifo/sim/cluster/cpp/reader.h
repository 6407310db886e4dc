// The user logic that empties a node's receive queue, and checks each word.
#pragma once
#include "message.h"

class Reader {
public:
    Reader(const NodeState& state, Log& log) : state(state), log(log) {}

    bool in_message() const { return inside; }
    void halt() { inside = false; }

    void take(bool start_bit, uint64_t data, bool fresh_pin) {
        if (start_bit && inside) {
            log.complain(text("got the header %016lx after only %d payload words of %s", data, index, name().c_str()));
        } else if (start_bit) {
            header = {data};
            payload = Payload(header.address(), state.address, header);
            fresh = fresh_pin;
            index = 0;
            inside = true;
            if (!header.length()) log.complain("got an empty message: " + name());
        } else if (inside) {
            check(data);
        } else {
            log.complain(text("got the payload word %016lx outside any message, after %s", data, name().c_str()));
        }
    }

private:
    void check(uint64_t data) {
        if (!index) serial = payload.learn_serial(header, data);
        const uint64_t expected = payload.word(index) & payload.mask(index);
        if (data != expected) {
            const bool padding = (data & payload.mask(index)) == expected;
            log.complain(text("got %s in payload word %d of %s: %016lx, not %016lx",
                              padding ? "padding that is not zero" : "wrong bytes", index, name().c_str(), data,
                              expected));
        }
        inside = ++index < header.payload_words();
        if (!inside) log.add(Event::DELIVERED, header, serial, fresh);
    }

    std::string name() const { return text("the message with header %016lx", header.word); }

    const NodeState& state;
    Log& log;
    Header header{};
    Payload payload;
    int64_t serial = 0;
    int index = 0;
    bool inside = false, fresh = false;
};
