// All that is on an endpoint's user clock. It drives on the falling edge and samples before the rising one.
#pragma once
#include <optional>
#include <tuple>

#include "model.h"
#include "reader.h"
#include "writer.h"

template <typename T>
T& pin(Model& model, const char* name) {
    return *static_cast<T*>(model.pin(name));
}

struct __attribute__((packed, may_alias)) QueueWord {  // 65 bits, as Verilator stores them
    uint64_t data;
    uint32_t start_bit;
};

struct UserPins {
    Model& model;
#define PIN(type, name) type& name = pin<type>(model, #name)
    PIN(uint8_t, user_clk);
    PIN(uint8_t, user_rst);
    PIN(QueueWord, tx_data);
    PIN(uint8_t, tx_valid);
    PIN(uint8_t, tx_ready);
    PIN(uint8_t, tx_idle);
    PIN(QueueWord, rx_data);
    PIN(uint8_t, rx_valid);
    PIN(uint8_t, rx_ready);
    PIN(uint8_t, rx_fresh);
    PIN(uint64_t, fail_data);
    PIN(uint8_t, fail_reason);
    PIN(uint8_t, fail_valid);
    PIN(uint8_t, fail_ready);
    PIN(uint8_t, running);
#undef PIN
};

class User {
public:
    Writer writer;

    User(NodeState& state, Log& log, uint64_t seed)
        : writer(state, log, seed), state(state), log(log), reader(state, log), random(seed, 2 * log.node + 1) {}

    void drive(UserPins& pins) {
        writer.offer(halted);
        pins.tx_valid = writer.valid;
        pins.tx_data = {writer.data, writer.start_bit};
        pins.rx_ready = !state.stalled && random.chance(state.read_duty);
        pins.fail_ready = !state.failures_held && random.chance(state.read_duty);
    }

    void sample(const UserPins& pins) {
        set_halted(pins.user_rst || !pins.running, !pins.user_rst);
        const bool idle = !halted && pins.tx_idle && !pins.fail_valid && !writer.in_message();
        state.settled = idle && writer.finished() && !pins.rx_valid && !reader.in_message();
        if (halted) return;
        if (idle && busy) log.add(Event::IDLE);
        busy &= !idle;
        if (pins.tx_valid && pins.tx_ready) {
            writer.taken();
            busy = true;
        }
        const uint64_t data = pins.rx_data.data;
        const bool start_bit = pins.rx_data.start_bit, fresh = start_bit && pins.rx_fresh;
        if (moves(received, "rx", pins.rx_valid, pins.rx_ready, {data, start_bit + 2 * fresh}))
            reader.take(start_bit, data, fresh);
        if (moves(failed, "fail", pins.fail_valid, pins.fail_ready, {pins.fail_data, pins.fail_reason}))
            log.add(Event::FAILED, {pins.fail_data}, 0, pins.fail_reason);
    }

    // The checker hears of both ends of a reset: the network side may work on for a few clocks after its start.
    void set_halted(bool now_halted, bool may_be_careless) {
        if (now_halted != halted) log.add(Event::RESET);
        if (now_halted && !halted) {
            writer.halt(may_be_careless && random.chance(0.5));
            reader.halt();
            received = failed = std::nullopt;
        }
        halted = now_halted;
    }

private:
    using Item = std::pair<uint64_t, int>;

    bool moves(std::optional<Item>& waiting, const char* port, bool valid, bool ready, Item item) {
        if (waiting && (!valid || item != *waiting))
            log.complain(text("withdrew the word %016lx from %s_data before it was taken", waiting->first, port));
        waiting = valid && !ready ? std::optional(item) : std::nullopt;
        return valid && ready;
    }

    NodeState& state;
    Log& log;
    Reader reader;
    Random random;
    std::optional<Item> received, failed;
    bool halted = true, busy = false;
};
