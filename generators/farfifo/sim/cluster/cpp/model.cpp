// Wraps one Verilated design as a Model.
#include "model.h"

#include <cstring>
#include <memory>

#include "Vdesign.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace {

class Design final : public Model {
public:
    Design(int seed, const char* power_up) {
        context.threads(1);
        context.commandArgs(1, &power_up);
        context.randReset(std::strcmp(power_up, "+initial") ? 2 : 0);
        context.randSeed(seed);
        context.traceEverOn(VM_TRACE);
        Verilated::threadContextp(&context);
        top = std::make_unique<Vdesign>(&context);
        top->clk = 0;
        top->eval();  // runs the initial blocks here, where this context is the thread's
    }

    ~Design() override { Verilated::threadContextp(&context); }

    void* pin(const char* name) override {
#define PIN(port) \
    if (!std::strcmp(name, #port)) return &top->port;
#include "pins.inc"
        return nullptr;
    }

#if VM_TRACE
    void eval(int64_t picoseconds) override {
        top->eval();
        if (wave.isOpen() && picoseconds > recorded) wave.dump(uint64_t(recorded = picoseconds));
    }

    void record(const char* vcd_path) override {
        Verilated::threadContextp(&context);
        top->trace(&wave, 99);
        wave.open(vcd_path);
    }
#else
    void eval(int64_t) override { top->eval(); }
    void record(const char*) override {}
#endif

private:
    VerilatedContext context;
    std::unique_ptr<Vdesign> top;
#if VM_TRACE
    VerilatedVcdC wave;
    int64_t recorded = -1;
#endif
};

}  // namespace

extern "C" __attribute__((visibility("default"))) Model* create(int seed, const char* power_up) {
    return new Design(seed, power_up);
}
