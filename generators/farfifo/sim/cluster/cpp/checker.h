// Holds the nodes' events, in order of time, against the endpoint's promise.
#pragma once
#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>

#include "flow.h"

class Checker {
public:
    std::vector<Excuse> excuses;

    Checker(const Settings& settings, const NodeState* states, FlowTotals* totals, int64_t* latencies)
        : settings(settings), states(states), totals(totals), latencies(latencies),
          flows(settings.nodes * settings.nodes), senders(settings.nodes) {
        for (int node = 0; node < settings.nodes; node++) nodes[states[node].address] = node;
    }

    // Returns how the event breaks the promise, if it does.
    std::string check(const Event& event) {
        switch (event.kind) {
            case Event::TAKEN: return taken(event);
            case Event::TAKEN_BAD: senders[event.node].bad.push_back(event); return {};
            case Event::DELIVERED: return delivered(event);
            case Event::FAILED: return failed(event);
            case Event::IDLE: return idle(event);
            default: return reset(event.node);
        }
    }

    // Names a message that must still be delivered or reported, if there is one.
    std::string outstanding() {
        for (int from = 0; from < settings.nodes; from++)
            for (int to = 0; to < settings.nodes; to++) {
                const Flow& flow = flows[index(from, to)];
                const auto message = flow.open.lower_bound(flow.lossy_below);
                if (message != flow.open.end())
                    return name(from, to, message->first) + (message->first < flow.closed_below
                                                                 ? " was acknowledged, but never delivered"
                                                                 : " was neither delivered nor reported");
            }
        return {};
    }

private:
    struct Sender {
        std::deque<Event> bad;     // messages that it must refuse
        std::set<int> busy_flows;  // since it was last idle
    };

    std::string taken(const Event& event) {
        const int to = nodes.at(event.header.address()), at = index(event.node, to);
        Flow& flow = flows[at];
        flow.open.emplace_hint(flow.open.end(), flow.next++, Flow::Message{event.header.length(), event.time});
        senders[event.node].busy_flows.insert(to);
        totals[at].taken++;
        return {};
    }

    std::string delivered(const Event& event) {
        const auto sender = nodes.find(event.header.address());
        if (sender == nodes.end()) return never_sent("got", event);
        const int from = sender->second, to = event.node;
        Flow& flow = flows[index(from, to)];
        const int64_t serial = latest(flow, event.serial, MESSAGE_SERIALS);
        if (serial < 0) return never_sent("got", event);
        const auto got = [&](const std::string& how) { return "got " + name(from, to, serial) + how; };
        if (serial < flow.expected) return got(text(" twice or out of order, after message %ld", flow.expected - 1));

        const bool fresh = event.detail;
        if (!fresh && serial > flow.expected)
            return got(text(" without rx_fresh, though message %ld is missing", flow.expected));
        if (!fresh && flow.must_be_fresh) return got(" without rx_fresh, though it is the first since a reset");
        if (fresh && flow.connections-- <= 0 && !excused(from, to, NEW_CONNECTION, event.time, 0))
            return got(" with rx_fresh, though nothing had ended the connection");
        flow.open.erase(flow.open.begin(), flow.open.lower_bound(std::min(serial, flow.lossy_below)));
        if (!flow.open.empty() && flow.open.begin()->first < std::min(serial, flow.closed_below))
            return got(text(", but never message %ld, which was acknowledged", flow.open.begin()->first));

        if (const auto message = flow.open.find(serial); message != flow.open.end()) {
            if (message->second.length != event.header.length())
                return got(text(" with %d bytes", event.header.length()));
            latencies[latency_bucket((event.time - message->second.taken) / TICKS_PER_CLOCK)]++;
            flow.open.erase(message);
        }
        if (flow.must_be_fresh) flow.restarted_below = serial;
        flow.must_be_fresh = false;
        flow.expected = serial + 1;
        FlowTotals& total = totals[index(from, to)];
        total.delivered++;
        total.bytes += event.header.length();
        total.fresh += fresh;
        return {};
    }

    std::string failed(const Event& event) {
        const int from = event.node, reason = event.detail;
        auto& bad = senders[from].bad;
        const auto refused =
            std::find_if(bad.begin(), bad.end(), [&](auto& m) { return m.header.word == event.header.word; });
        if (refused != bad.end()) {
            // A message is refused for its peer before anyone can know that it will be cut short.
            const int due = refused->detail;
            bad.erase(refused);
            totals[index(from, from)].failed[reason]++;
            if (reason == due || (due == CUT_SHORT && reason > BAD_ADDRESS)) return {};
            return text("refused the header %016lx with reason %d, not %d", event.header.word, reason, due);
        }

        const auto receiver = nodes.find(event.header.address());
        if (receiver == nodes.end()) return never_sent("reported", event);
        const int to = receiver->second;
        Flow& flow = flows[index(from, to)];
        int64_t serial = latest(flow, serial_of(event.header), INFO_SERIALS);
        if (serial < 0) return never_sent("reported", event);
        // The largest buffers hold more messages than the info can tell apart.
        const int64_t oldest = std::max(flow.closed_below, flow.next - states[from].most_messages);
        for (int64_t older = serial - INFO_SERIALS; older >= oldest; older -= INFO_SERIALS)
            if (!flow.reported.has(older) && (flow.open.count(older) || older == flow.last_reported + 1))
                serial = older;

        const auto reported = [&](const char* how) {
            return "reported " + name(from, to, serial) + text(" with reason %d, %s", reason, how);
        };
        if (flow.reported.has(serial)) return reported("for the second time");
        if (serial < flow.closed_below) return reported("after tx_idle or a reset had closed its account");
        const auto message = flow.open.find(serial);
        const bool open = message != flow.open.end();
        if (open && message->second.length != event.header.length()) return reported("but with another length");
        const bool restarted = reason == PEER_RESTARTED && serial < flow.restarted_below;
        if (!restarted && !excused(from, to, reason, event.time, open ? message->second.taken : 0))
            return reported("for which there is no cause");

        if (open) flow.open.erase(message);
        flow.reported.add(flow.last_reported = serial);
        flow.reported.forget_below(oldest - INFO_SERIALS);
        flow.connections++;
        totals[index(from, to)].failed[reason]++;
        return {};
    }

    std::string idle(const Event& event) {
        Sender& sender = senders[event.node];
        if (!sender.bad.empty())
            return text("raised tx_idle without having refused the bad header %016lx", sender.bad.front().header.word);
        const Ticks round_trip = 2 * settings.delay * (TICKS_PER_CLOCK / 8);
        for (const int to : sender.busy_flows) {
            Flow& flow = flows[index(event.node, to)];
            flow.closed_below = flow.next;
            const auto oldest = flow.open.lower_bound(flow.lossy_below);
            if (oldest == flow.open.end()) continue;
            if (oldest->first < flow.expected)
                return "raised tx_idle, though " + name(event.node, to, oldest->first) + " was lost without a report";
            if (const auto& [serial, newest] = *flow.open.rbegin(); event.time - newest.taken < round_trip)
                return "raised tx_idle less than a round trip after taking " + name(event.node, to, serial);
        }
        sender.busy_flows.clear();
        return {};
    }

    std::string reset(int node) {
        senders[node] = {};
        for (int peer = 0; peer < settings.nodes; peer++) {
            Flow &out = flows[index(node, peer)], &in = flows[index(peer, node)];
            out.open.erase(out.open.lower_bound(out.closed_below), out.open.end());
            out.closed_below = out.next;
            out.connections += out.next > 0;
            if (!in.next) continue;
            in.lossy_below = in.next;
            in.restarted_below = INT64_MAX;
            in.must_be_fresh = true;
            in.connections++;
        }
        return {};
    }

    bool excused(int from, int to, int reason, Ticks now, Ticks taken) const {
        return std::any_of(excuses.begin(), excuses.end(), [&](const Excuse& e) {
            return e.reason == reason && (e.sender == ANY || e.sender == from) &&
                   (e.receiver == ANY || e.receiver == to) && now >= e.start && taken <= e.stop;
        });
    }

    // The last serial so far that has these low bits; negative if there is none.
    static int64_t latest(const Flow& flow, int64_t low_bits, int64_t modulus) {
        return flow.next - 1 - ((flow.next - 1 - low_bits) & (modulus - 1));
    }

    // Exact up to twice LATENCY_STEPS, and then that many steps for each doubling.
    static int latency_bucket(int64_t clocks) {
        int doublings = 0;
        for (; clocks >= 2 * LATENCY_STEPS; clocks /= 2) doublings++;
        return doublings * LATENCY_STEPS + clocks;
    }

    static std::string never_sent(const char* verb, const Event& event) {
        return text("%s a message that was never sent, with the header %016lx", verb, event.header.word);
    }

    std::string name(int from, int to, int64_t serial) const {
        const auto& open = flows[index(from, to)].open;
        std::string words = text("message %ld from node %d to node %d (info %04x", serial, from, to, info_of(serial));
        if (const auto message = open.find(serial); message != open.end())
            words += text(", %d bytes, taken at %.3f us", message->second.length,
                          message->second.taken * settings.picoseconds_per_tick / 1e6);
        return words + ")";
    }

    int index(int from, int to) const { return from * settings.nodes + to; }

    const Settings& settings;
    const NodeState* states;
    FlowTotals* totals;
    int64_t* latencies;
    std::unordered_map<uint32_t, int> nodes;
    std::vector<Flow> flows;
    std::vector<Sender> senders;
};
