// One board: a model, its clocks, its link and, if the design is a bare endpoint, its user.
#pragma once
#include <memory>

#include "user.h"
#include "xgmii.h"

class Node {
public:
    Log log;
    User user;
    XgmiiDriver driver;
    XgmiiMonitor monitor;
    XgmiiWord across = IDLE_WORD;  // the other node's output, when the two are wired directly

    Node(int index, NodeState& state, const Settings& settings)
        : log{index}, user(state, log, settings.seed), monitor(index, state), state(state), settings(settings) {}

    Model* model() { return board ? board->model.get() : nullptr; }
    XgmiiWord output() const { return board ? XgmiiWord{board->txd, board->txc} : IDLE_WORD; }

    // Takes over `model`; null switches the board off.
    void load(Model* model, int64_t clock) {
        log.now = next_user_edge = clock * TICKS_PER_CLOCK;
        user.set_halted(true, false);
        board.reset(model ? new Board{std::unique_ptr<Model>(model)} : nullptr);
        if (model && model->pin("user_clk")) board->queues.emplace(UserPins{*model});
        state.settled = !model;
        reset_since = -1;
    }

    void run(int64_t from, int64_t to) {
        for (int64_t clock = from; clock < to; clock++) {
            const XgmiiWord input = driver.word(8 * clock);
            if (board) {
                step(clock, state.unplugged ? LOCAL_FAULT : settings.direct ? across : input);
            } else {
                monitor.take(8 * clock, IDLE_WORD);
            }
        }
    }

private:
    struct Board {
        std::unique_ptr<Model> model;
        uint8_t& clk = pin<uint8_t>(*model, "clk");
        uint8_t& rst = pin<uint8_t>(*model, "rst");
        uint64_t& txd = pin<uint64_t>(*model, "xgmii_txd");
        uint8_t& txc = pin<uint8_t>(*model, "xgmii_txc");
        uint64_t& rxd = pin<uint64_t>(*model, "xgmii_rxd");
        uint8_t& rxc = pin<uint8_t>(*model, "xgmii_rxc");
        std::optional<UserPins> queues{};
    };

    void step(int64_t clock, XgmiiWord input) {
        const Ticks fall = clock * TICKS_PER_CLOCK, rise = fall + TICKS_PER_CLOCK / 2;
        const bool shared_clock = board->queues && !state.user_half_period;
        log.now = fall;
        board->clk = 0;
        board->rxd = input.data;
        board->rxc = input.control;
        if (shared_clock) set_user_clock(false);
        eval();
        run_user_clock(rise);
        log.now = rise;
        watch(clock);
        board->clk = 1;
        if (shared_clock) set_user_clock(true);
        eval();
        run_user_clock(fall + TICKS_PER_CLOCK);
    }

    void run_user_clock(Ticks until) {
        for (; state.user_half_period && next_user_edge < until; next_user_edge += state.user_half_period) {
            log.now = next_user_edge;
            set_user_clock(!board->queues->user_clk);
            eval();
        }
    }

    void set_user_clock(bool high) {
        high ? user.sample(*board->queues) : user.drive(*board->queues);
        board->queues->user_clk = high;
    }

    void eval() { board->model->eval(log.now * settings.picoseconds_per_tick); }

    void watch(int64_t clock) {
        const bool reset = board->rst || (board->queues && board->queues->user_rst);
        if (reset && !was_reset) reset_since = clock;
        was_reset = reset;
        if (!board->queues || !board->queues->running) reset_since = -1;
        if (reset_since >= 0 && clock > reset_since + 2 * state.reset_clocks)
            log.complain("kept `running` high through a reset");
        // A reset or a link fault may break the frame that is leaving.
        if (reset || state.unplugged) lenient_until = clock + 2 * state.reset_clocks + state.longest_frame / 8;
        const std::string fault = monitor.take(8 * clock, output());
        if (!fault.empty() && clock > lenient_until) log.complain(fault);
    }

    NodeState& state;
    const Settings& settings;
    std::unique_ptr<Board> board;
    Ticks next_user_edge = 0;
    int64_t reset_since = -1, lenient_until = 0;
    bool was_reset = false;
};
