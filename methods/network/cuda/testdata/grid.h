// What kernels.cu needs in order to compile for the host, where it runs a thread at a time.
#include <math.h>

#define __device__
#define __global__
#define __forceinline__ inline
#define __expf expf
#define __logf logf
#define __fdividef(x, y) ((x) / (y))
#define __float_as_uint(x) __builtin_bit_cast(unsigned, x)

static thread_local struct { unsigned x; } blockIdx, blockDim, threadIdx;
