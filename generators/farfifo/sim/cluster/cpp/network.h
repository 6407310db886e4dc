// A store-and-forward switch with a tail-drop queue at each port, or two of them with a trunk between.
#pragma once
#include <map>
#include <memory>
#include <unordered_map>

#include "node.h"
#include "router.h"

class Network {
public:
    std::deque<TimedFrame> leaving;  // for the world outside

    Network(const Settings& settings, const NodeState* states, Totals& totals, std::deque<Node>& nodes)
        : settings(settings), states(states), totals(totals), nodes(nodes), random(settings.seed, -1),
          port_free(settings.nodes) {}

    // An address stays known after a swap, as it would until the switch forgets it.
    void learn(int node) { ports[states[node].mac] = node; }

    // Takes a frame whose last byte has just left a node, or the world outside.
    void accept(TimedFrame sent) {
        auto& [time, from, frame] = sent;
        totals.frames++;
        if (from != OUTSIDE && (states[from].mute || states[from].unplugged)) return void(totals.outage_drops++);
        if (int64_t(frame.size()) > settings.longest_frame) return void(totals.mtu_drops++);
        if (lost()) return void(totals.lost++);
        const int to = destination(from, frame);
        if (random.chance(settings.duplicate)) {
            totals.duplicated++;
            launch(time + random.between(0, settings.reorder_delay), {from, to, frame});
        }
        launch(time, {from, to, std::move(frame)});
    }

    // Puts a frame straight into a port's queue, past every fault.
    void inject(ByteTime time, int to, Frame frame) { flying.emplace(time, Flight{to, to, std::move(frame)}); }

    void advance(ByteTime until) {
        while (!flying.empty() && flying.begin()->first < until) {
            auto entry = flying.extract(flying.begin());
            forward(entry.key(), std::move(entry.mapped()));
        }
    }

private:
    static constexpr int EVERYONE = -2;

    struct Flight {
        int from, to;
        Frame frame;
        bool crossed = false;
    };

    bool lost() {
        if (!settings.burst) burst_left = 0;
        if (!burst_left && random.chance(settings.burst)) burst_left = settings.burst_frames;
        return burst_left ? burst_left-- : random.chance(settings.loss);
    }

    int destination(int from, Frame& frame) {
        if (from != OUTSIDE && states[from].gateway) {
            if (asks_for(frame, states[from].gateway)) turn_into_answer(frame);
            if (frame.get(0, 6) == ROUTER_MAC && frame.get(ETHERTYPE, 2) == IPV4)
                for (int node = 0; node < settings.nodes; node++)
                    if (uint64_t(states[node].address) == frame.get(IP_DESTINATION, 4)) route(frame, states[node].mac);
        }
        const auto port = ports.find(frame.get(0, 6));
        return frame[0] & 1 ? EVERYONE : port == ports.end() ? OUTSIDE : port->second;
    }

    void launch(ByteTime time, Flight flight) {
        if (random.chance(settings.switch_damage)) {
            damage(flight.frame);
            flight.frame.seal();
        }
        if (random.chance(settings.damage)) damage(flight.frame);
        if (random.chance(settings.reorder)) {
            totals.delayed++;
            time += random.between(0, settings.reorder_delay);
        }
        flying.emplace(time + settings.delay, std::move(flight));
    }

    // Half of the damage goes to the headers, where there is most to go wrong.
    void damage(Frame& frame) {
        totals.damaged++;
        const size_t reach = random.chance(0.5) ? SHORTEST_FRAME : frame.size();
        frame[random.next() % reach] ^= random.chance(0.5) ? 1 << random.next() % 8 : random.between(1, 255);
    }

    void forward(ByteTime time, Flight flight) {
        const auto [from, to, crossed] = std::tuple(flight.from, flight.to, flight.crossed);
        const int here = side(from) ^ crossed;
        if (to == EVERYONE) {
            for (int node = OUTSIDE; node < settings.nodes; node++)
                if (node != from && side(node) == here && same_subnet(from, node)) deliver(time, node, flight.frame);
        } else if (side(to) == here) {
            return deliver(time, to, std::move(flight.frame));
        }
        if (settings.trunk && !crossed && enqueue(trunk_free[here], time, flight.frame)) {
            flight.crossed = true;
            flying.emplace(trunk_free[here] - GAP, std::move(flight));
        }
    }

    void deliver(ByteTime time, int to, Frame frame) {
        if (to == OUTSIDE) {
            if (settings.outside) leaving.push_back({time, to, std::move(frame)});
        } else if (states[to].deaf || states[to].unplugged) {
            totals.outage_drops++;
        } else if (enqueue(port_free[to], time, frame)) {
            const ByteTime start = port_free[to] - frame.wire_time();
            nodes[to].driver.send(start, std::move(frame));
        }
    }

    // A queue is the time at which its link falls free.
    bool enqueue(ByteTime& free, ByteTime time, const Frame& frame) {
        const ByteTime depth = std::max<ByteTime>(free - time, 0);
        if (depth && depth + frame.wire_time() > settings.queue_bytes) {
            totals.queue_drops++;
            return false;
        }
        totals.deepest_queue = std::max(totals.deepest_queue, depth);
        free = time + depth + frame.wire_time();
        return true;
    }

    int side(int node) const { return settings.trunk && node >= settings.nodes / 2; }

    bool same_subnet(int a, int b) const {
        return a == OUTSIDE || b == OUTSIDE || !((states[a].address ^ states[b].address) & states[a].netmask);
    }

    const Settings& settings;
    const NodeState* states;
    Totals& totals;
    std::deque<Node>& nodes;
    Random random;
    std::unordered_map<uint64_t, int> ports;
    std::multimap<ByteTime, Flight> flying;
    std::vector<ByteTime> port_free;
    ByteTime trunk_free[2] = {};
    int64_t burst_left = 0;
};
