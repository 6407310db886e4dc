// The far end of a node's XGMII: frames to words, and words to frames.
#pragma once
#include <algorithm>
#include <deque>

#include "frame.h"

struct XgmiiWord {
    uint64_t data;
    uint8_t control;
};

constexpr uint8_t IDLE = 0x07, START = 0xFB, TERMINATE = 0xFD;
constexpr uint8_t PREAMBLE_BYTES[PREAMBLE] = {START, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0xD5};
constexpr XgmiiWord IDLE_WORD{0x0707070707070707, 0xFF}, LOCAL_FAULT{0x0100009C0100009C, 0x11};

// A frame starts in lane 0 or 4, so up to 3 bytes before its exact time: the deficit idle count.
constexpr int DEFICIT = 3;

class XgmiiDriver {
public:
    void send(ByteTime start, Frame frame) { waiting.push_back({start & ~DEFICIT, 0, std::move(frame)}); }

    XgmiiWord word(ByteTime now) {
        if (waiting.empty() || waiting.front().time >= now + 8) return IDLE_WORD;
        XgmiiWord word{0, 0};
        const TimedFrame& first = waiting.front();
        const int64_t offset = now - first.time - PREAMBLE;
        if (offset >= 0 && offset + 8 <= int64_t(first.frame.size())) {
            std::memcpy(&word.data, &first.frame[offset], 8);
            return word;
        }
        for (int lane = 0; lane < 8; lane++) {
            const auto [byte, control] = character(now + lane);
            word.data |= uint64_t(byte) << 8 * lane;
            word.control |= control << lane;
        }
        return word;
    }

private:
    std::pair<uint8_t, bool> character(ByteTime now) {
        if (waiting.empty() || now < waiting.front().time) return {IDLE, true};
        const size_t position = now - waiting.front().time;
        const Frame& frame = waiting.front().frame;
        if (position < PREAMBLE) return {PREAMBLE_BYTES[position], position == 0};
        if (position - PREAMBLE < frame.size()) return {frame[position - PREAMBLE], false};
        waiting.pop_front();
        return {TERMINATE, true};
    }

    std::deque<TimedFrame> waiting;
};

class XgmiiMonitor {
public:
    std::vector<TimedFrame> sent;  // good frames, with the time of their end

    XgmiiMonitor(int node, const NodeState& state) : node(node), state(state) {}

    // Returns what is wrong with a frame that ends in this word, if anything.
    std::string take(ByteTime now, XgmiiWord word) {
        const auto* bytes = reinterpret_cast<const uint8_t*>(&word.data);
        std::string fault;
        if (inside && !word.control && frame.size() <= size_t(state.longest_frame + PREAMBLE)) {
            frame.insert(frame.end(), bytes, bytes + 8);
        } else if (inside || word.data != IDLE_WORD.data) {
            for (int lane = 0; lane < 8; lane++) {
                const bool control = word.control >> lane & 1;
                if (inside && (control || frame.size() > size_t(state.longest_frame + PREAMBLE))) {
                    fault = finish(now + lane, control && bytes[lane] == TERMINATE);
                } else if (control && bytes[lane] == START) {
                    inside = true;
                    start = now + lane;
                    frame.reserve(state.longest_frame + 2 * PREAMBLE);
                }
                if (inside) frame.push_back(bytes[lane]);
            }
        }
        return fault;
    }

private:
    std::string finish(ByteTime end, bool terminated) {
        inside = false;
        Frame whole(frame.begin() + std::min<size_t>(PREAMBLE, frame.size()), frame.end());
        const bool preamble = frame.size() >= PREAMBLE && !std::memcmp(frame.data(), PREAMBLE_BYTES, PREAMBLE);
        const ByteTime early = earliest - start;
        earliest = std::max(earliest, start) + whole.wire_time();
        frame.clear();
        const char* fault = whole.size() > size_t(state.longest_frame) ? "is longer than the MTU allows"
                            : !terminated                              ? "has no terminate character"
                            : start % 4                                ? "starts outside lanes 0 and 4"
                            : !preamble                                ? "has a wrong preamble"
                            : whole.size() < SHORTEST_FRAME            ? "is too short"
                            : !whole.intact()                          ? "has a wrong FCS"
                            : early > DEFICIT                          ? "comes before the gap is over"
                                                                       : nullptr;
        if (fault) {
            earliest = 0;
            return text("sent a frame of %zu bytes that %s", whole.size(), fault);
        }
        sent.push_back({end, node, std::move(whole)});
        return {};
    }

    const int node;
    const NodeState& state;
    Frame frame;
    bool inside = false;
    ByteTime start = 0, earliest = 0;
};
