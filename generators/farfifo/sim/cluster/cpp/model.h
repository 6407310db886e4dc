// What the engine needs of a compiled design. Each configuration is a library of its own.
#pragma once
#include <cstdint>

struct Model {
    virtual ~Model() = default;
    virtual void* pin(const char* name) = 0;  // null if the design has no such port
    virtual void eval(int64_t picoseconds) = 0;
    virtual void record(const char* vcd_path) = 0;
};
