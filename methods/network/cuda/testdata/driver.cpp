#include "emulator.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "grid.h"

namespace kernels {
#include "../kernels.cu"
}

// A function copies its argument, and returns the work of one thread.
struct CUfunc_st { std::function<std::function<void()>(void *)> bind; };

template <class Argument> CUfunc_st entry(void (*kernel)(Argument)) {
	return {[=](void *argument) { return [=, copy = *(Argument *)argument] { kernel(copy); }; }};
}

#define ENTRY(name) {#name, entry(kernels::name)}
#define NODE_ENTRIES(A) ENTRY(forward##A), ENTRY(backward##A), ENTRY(backwardBoth##A)
static std::map<std::string, CUfunc_st> functions = {
	NODE_ENTRIES(Identity), NODE_ENTRIES(Softplus), NODE_ENTRIES(SiLU), NODE_ENTRIES(Gated),
	ENTRY(addColumns), ENTRY(foldColumns), ENTRY(innerProducts), ENTRY(operate), ENTRY(halve),
};

struct CUctx_st { size_t used; };
struct CUmod_st { CUcontext context; };
struct CUgraph_st { Queue queue; };
struct CUgraphExec_st { Queue queue; };

struct Allocation {
	size_t bytes;
	CUcontext context; // null for pinned memory
	char *mapping;
	size_t mapped;
};

static CUctx_st contexts[8];
static std::mutex memoryLock;
static std::map<const char *, Allocation> allocations;
static thread_local CUcontext context;
static thread_local bool capturing;
static const size_t capacity = setting("EMULATED_MIB", 8192) << 20;

CUcontext current() {
	REQUIRE(context != nullptr);
	return context;
}

void enqueue(CUstream stream, std::function<void()> work) {
	REQUIRE(stream != nullptr && stream->context == current() && capturing == (stream->capture != nullptr));
	(capturing ? *stream->capture : stream->queue).push_back(work);
}

static bool lies(const void *start, size_t bytes, CUcontext owner) {
	std::lock_guard guard(memoryLock);
	auto found = allocations.upper_bound((const char *)start);
	if (found-- == allocations.begin()) return false;
	return found->second.context == owner && (const char *)start + bytes <= found->first + found->second.bytes;
}

bool onDevice(const void *start, size_t bytes) { return lies(start, bytes, current()); }

static CUresult allocate(void **p, size_t bytes, CUcontext owner) {
	REQUIRE(bytes > 0 && !capturing);
	std::lock_guard guard(memoryLock);
	if (owner && owner->used + bytes > capacity) return CUDA_ERROR_OUT_OF_MEMORY;
	size_t page = getpagesize(), room = (bytes + page - 1) / page * page;
	char *mapping = (char *)mmap(nullptr, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	REQUIRE(mapping != MAP_FAILED && mprotect(mapping + room, page, PROT_NONE) == 0);
	char *start = mapping + room - (bytes + 15) / 16 * 16;
	memset(start, 0xff, std::min<size_t>(bytes, 1 << 17)); // tests use little of a block
	allocations[start] = {bytes, owner, mapping, room + page};
	if (owner) owner->used += bytes;
	*p = start;
	return CUDA_SUCCESS;
}

static CUresult release(void *p, CUcontext owner) {
	std::lock_guard guard(memoryLock);
	auto found = allocations.find((char *)p);
	REQUIRE(found != allocations.end() && found->second.context == owner && !capturing);
	munmap(found->second.mapping, found->second.mapped);
	if (owner) owner->used -= found->second.bytes;
	allocations.erase(found);
	return CUDA_SUCCESS;
}

#define OK return CUDA_SUCCESS

CUresult cuInit(unsigned) { return setting("EMULATED_GPUS", 1) ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }
CUresult cuDriverGetVersion(int *version) { *version = setting("EMULATED_DRIVER", CUDA_VERSION); OK; }
CUresult cuGetErrorString(CUresult, const char **text) { *text = "an emulated failure"; OK; }
CUresult cuDeviceGetCount(int *count) { *count = setting("EMULATED_GPUS", 1); OK; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { *device = ordinal; OK; }
CUresult cuDeviceGetName(char *name, int size, CUdevice) { snprintf(name, size, "Emulator"); OK; }

// NVRTC asks a driver for its cache of compiled code.
CUresult cuGetExportTable(const void **, const CUuuid *) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute key, CUdevice) {
	REQUIRE(key == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR || key == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
	int capability = setting("EMULATED_CAPABILITY", 90);
	*value = key == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? capability / 10 : capability % 10;
	OK;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *c, CUdevice device) { *c = &contexts[device]; OK; }
CUresult cuCtxSetCurrent(CUcontext c) { context = c; OK; }

CUresult cuMemGetInfo(size_t *free, size_t *total) {
	std::lock_guard guard(memoryLock);
	*free = capacity - current()->used, *total = capacity;
	OK;
}

CUresult cuMemAlloc(CUdeviceptr *p, size_t bytes) { return allocate((void **)p, bytes, current()); }
CUresult cuMemFree(CUdeviceptr p) { return release((void *)p, current()); }
CUresult cuMemAllocHost(void **p, size_t bytes) { return current(), allocate(p, bytes, nullptr); }
CUresult cuMemFreeHost(void *p) { return release(p, nullptr); }

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
	REQUIRE(memcmp(image, "\177ELF", 4) == 0);
	*module = new CUmod_st{current()};
	OK;
}

CUresult cuModuleGetFunction(CUfunction *f, CUmodule module, const char *name) {
	REQUIRE(module->context == current() && !capturing);
	if (!functions.count(name)) return CUDA_ERROR_NOT_FOUND;
	*f = &functions.at(name);
	OK;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
	REQUIRE(flags == CU_STREAM_NON_BLOCKING);
	if (setting("EMULATED_LOG", 0)) fprintf(stderr, "emulator: a stream on GPU %d\n", (int)(current() - contexts));
	*stream = new CUstream_st{current()};
	OK;
}

CUresult cuStreamDestroy(CUstream stream) {
	REQUIRE(stream->queue.empty()); // or its memory would be gone
	delete stream;
	OK;
}

CUresult cuStreamSynchronize(CUstream stream) {
	static std::atomic<long> waits;
	REQUIRE(stream->context == current() && !stream->capture);
	for (auto &work : stream->queue) work();
	stream->queue.clear();
	return ++waits >= setting("EMULATED_CRASH", 1L << 62) ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

static CUresult copy(void *to, const void *from, const void *device, const void *host, size_t bytes, CUstream stream) {
	REQUIRE(onDevice(device, bytes) && (!capturing || lies(host, bytes, nullptr)));
	enqueue(stream, [=] { memcpy(to, from, bytes); });
	OK;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream s) { return copy((void *)to, from, (void *)to, from, bytes, s); }
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream s) { return copy(to, (void *)from, (void *)from, to, bytes, s); }

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned word, size_t words, CUstream stream) {
	REQUIRE(onDevice((void *)to, 4 * words));
	enqueue(stream, [=] { std::fill_n((unsigned *)to, words, word); });
	OK;
}

// Threads run last first, so that none can lean on an earlier one.
CUresult cuLaunchKernel(CUfunction f, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ,
                        unsigned shared, CUstream stream, void **parameters, void **extra) {
	REQUIRE(gridX > 0 && blockX > 0 && blockX <= 1024 && gridY * gridZ * blockY * blockZ == 1 && !shared && !extra);
	enqueue(stream, [=, thread = f->bind(parameters[0])] {
		for (size_t i = (size_t)gridX * blockX; i-- > 0;) {
			blockDim.x = blockX, blockIdx.x = i / blockX, threadIdx.x = i % blockX;
			thread();
		}
	});
	OK;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
	REQUIRE(mode == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL && !capturing && !stream->capture);
	stream->capture = new Queue, capturing = true;
	OK;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
	REQUIRE(capturing && stream->capture);
	*graph = new CUgraph_st{*stream->capture};
	delete stream->capture;
	stream->capture = nullptr, capturing = false;
	OK;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long) { *exec = new CUgraphExec_st{graph->queue}; OK; }
CUresult cuGraphDestroy(CUgraph graph) { delete graph; OK; }
CUresult cuGraphExecDestroy(CUgraphExec exec) { delete exec; OK; }

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream) {
	for (auto &work : exec->queue) enqueue(stream, work);
	OK;
}
