// The gateway of every subnet.
#pragma once
#include "frame.h"

constexpr int ETHERTYPE = 12, IPV4 = 0x0800, ARP = 0x0806;
constexpr int IP_TTL = 22, IP_CHECKSUM = 24, IP_DESTINATION = 30, IP_END = 34;
constexpr int ARP_OPERATION = 20, ARP_SENDER = 22, ARP_TARGET = 32, ARP_TARGET_IP = 38;

inline bool asks_for(const Frame& frame, uint32_t address) {
    return frame.get(ETHERTYPE, 2) == ARP && frame.get(ARP_OPERATION, 2) == 1 &&
           frame.get(ARP_TARGET_IP, 4) == address;
}

inline void readdress(Frame& frame, uint64_t to) {
    frame.put(0, 6, to);
    frame.put(6, 6, ROUTER_MAC);
    frame.seal();
}

inline void turn_into_answer(Frame& request) {
    const uint64_t asker = request.get(ARP_SENDER, 6), gateway = request.get(ARP_TARGET_IP, 4);
    std::memcpy(&request[ARP_TARGET], &request[ARP_SENDER], 10);
    request.put(ARP_OPERATION, 2, 2);
    request.put(ARP_SENDER, 6, ROUTER_MAC);
    request.put(ARP_SENDER + 6, 4, gateway);
    readdress(request, asker);
}

// Updates the checksum as RFC 1624 does, so one that was wrong stays wrong.
inline void route(Frame& packet, uint64_t to) {
    packet[IP_TTL]--;
    const uint32_t sum = packet.get(IP_CHECKSUM, 2) + 0x0100;
    packet.put(IP_CHECKSUM, 2, sum + (sum >= 0xFFFF));
    readdress(packet, to);
}
