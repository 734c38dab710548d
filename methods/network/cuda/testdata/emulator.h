// An emulation of the CUDA driver and of cuBLASLt on the host, written from their
// manuals and compiled against their headers. It checks the engine's logic, and is
// no evidence of how a GPU behaves.
//
// It is stricter than a card. Queued work runs only when its stream is waited for,
// new memory is full of NaN and ends at a guard page, TF32 truncates, and a broken
// rule aborts. These variables describe the machine:
//
//	EMULATED_GPUS, EMULATED_MIB, EMULATED_CAPABILITY, EMULATED_DRIVER
//	EMULATED_ERROR   thousandths by which every product is wrong
//	EMULATED_CRASH   the wait, counted from 1, from which all fail
//	EMULATED_LOG     1 prints the GPU of each new stream
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

#define REQUIRE(rule) ((rule) ? (void)0 : (fprintf(stderr, "emulator: %s breaks the rule %s\n", __func__, #rule), abort()))

inline long setting(const char *name, long usual) { return getenv(name) ? atol(getenv(name)) : usual; }

typedef std::vector<std::function<void()>> Queue;

struct CUstream_st {
	CUcontext context;
	Queue queue;
	Queue *capture = nullptr;
};

// current is this thread's context.
CUcontext current();

void enqueue(CUstream stream, std::function<void()> work);

// onDevice tells whether the bytes lie within one allocation of the current context.
bool onDevice(const void *start, size_t bytes);
