#include "emulator.h"

#include <cublasLt.h>

#include <map>

// A matrix is stored by columns, stride elements apart.
struct Layout {
	cudaDataType type;
	long rows, columns, stride;

	size_t bytes() const { return ((columns - 1) * stride + rows) * (type == CUDA_R_16BF ? 2 : 4); }
};

struct Operation {
	cublasComputeType_t compute;
	int32_t transposeA = CUBLAS_OP_N, transposeB = CUBLAS_OP_N;
};

typedef std::map<int, uint64_t> Preference;

#define OK return CUBLAS_STATUS_SUCCESS

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) { *handle = (cublasLtHandle_t)current(); OK; }
const char *cublasLtGetStatusString(cublasStatus_t) { return "an emulated failure"; }

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *operation, cublasComputeType_t compute, cudaDataType_t scale) {
	REQUIRE(scale == CUDA_R_32F && (compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_FAST_TF32));
	*operation = (cublasLtMatmulDesc_t) new Operation{compute};
	OK;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t key, const void *value, size_t bytes) {
	REQUIRE(bytes == 4 && (key == CUBLASLT_MATMUL_DESC_TRANSA || key == CUBLASLT_MATMUL_DESC_TRANSB));
	Operation *o = (Operation *)operation;
	memcpy(key == CUBLASLT_MATMUL_DESC_TRANSA ? &o->transposeA : &o->transposeB, value, bytes);
	OK;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *layout, cudaDataType type, uint64_t rows, uint64_t columns, int64_t stride) {
	REQUIRE(rows > 0 && columns > 0 && stride >= (int64_t)rows && (type == CUDA_R_32F || type == CUDA_R_16BF));
	*layout = (cublasLtMatrixLayout_t) new Layout{type, (long)rows, (long)columns, stride};
	OK;
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *p) { *p = (cublasLtMatmulPreference_t) new Preference; OK; }

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t p, cublasLtMatmulPreferenceAttributes_t key, const void *value, size_t bytes) {
	REQUIRE(bytes == (key == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES ? 8 : 4));
	memcpy(&(*(Preference *)p)[key], value, bytes);
	OK;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t operation) { delete (Operation *)operation; OK; }
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) { delete (Layout *)layout; OK; }
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t p) { delete (Preference *)p; OK; }

// The algorithm remembers what it was promised: the four alignments, which are 256 unless set, and the workspace.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t, cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t, cublasLtMatmulPreference_t preference,
                                              int wanted, cublasLtMatmulHeuristicResult_t results[], int *found) {
	REQUIRE((CUcontext)handle == current() && wanted == 1);
	Preference &p = *(Preference *)preference;
	results[0] = {};
	for (int i = 0; i < 4; i++) results[0].algo.data[i] = p.emplace(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES + i, 256).first->second;
	results[0].algo.data[4] = results[0].workspaceSize = p[CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES];
	*found = 1;
	OK;
}

// factor returns op(X) by columns, as the multipliers see it.
static std::vector<float> factor(const void *data, Layout x, bool transposed, bool tf32) {
	std::vector<float> result(x.rows * x.columns);
	for (long j = 0; j < x.columns; j++) {
		for (long i = 0; i < x.rows; i++) {
			long at = j * x.stride + i;
			uint32_t bits = x.type == CUDA_R_16BF ? (uint32_t)((const uint16_t *)data)[at] << 16 : ((const uint32_t *)data)[at];
			result[transposed ? i * x.columns + j : j * x.rows + i] = __builtin_bit_cast(float, tf32 ? bits & ~0x1fffu : bits);
		}
	}
	return result;
}

// D = α·op(A)·op(B) + β·C, where C is not read if β is zero.
cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alphaAt,
                              const void *A, cublasLtMatrixLayout_t layoutA, const void *B, cublasLtMatrixLayout_t layoutB, const void *betaAt,
                              const void *C, cublasLtMatrixLayout_t layoutC, void *D, cublasLtMatrixLayout_t layoutD,
                              const cublasLtMatmulAlgo_t *algo, void *workspace, size_t workspaceBytes, cudaStream_t stream) {
	Operation o = *(Operation *)operation;
	Layout a = *(Layout *)layoutA, b = *(Layout *)layoutB, d = *(Layout *)layoutD;
	bool turnA = o.transposeA == CUBLAS_OP_T, turnB = o.transposeB == CUBLAS_OP_T, tf32 = o.compute == CUBLAS_COMPUTE_32F_FAST_TF32;
	long m = d.rows, n = d.columns, k = turnA ? a.rows : a.columns;
	REQUIRE((CUcontext)handle == current() && C == D && layoutC == layoutD);
	REQUIRE((turnA ? a.columns : a.rows) == m && (turnB ? b.rows : b.columns) == n && (turnB ? b.columns : b.rows) == k);
	REQUIRE(a.type == b.type && d.type == CUDA_R_32F && (!tf32 || a.type == CUDA_R_32F));
	REQUIRE(setting("EMULATED_CAPABILITY", 90) >= 80 || (!tf32 && a.type == CUDA_R_32F));
	REQUIRE(onDevice(A, a.bytes()) && onDevice(B, b.bytes()) && onDevice(D, d.bytes()));
	REQUIRE(workspaceBytes >= algo->data[4] && onDevice(workspace, workspaceBytes) && (size_t)workspace % 256 == 0);
	REQUIRE((size_t)A % algo->data[0] == 0 && (size_t)B % algo->data[1] == 0 && (size_t)C % algo->data[2] == 0 && (size_t)D % algo->data[3] == 0);
	REQUIRE(a.stride % 8 == 0 && b.stride % 8 == 0 && d.stride % 4 == 0);
	auto apart = [&](const void *x, size_t bytes) { return (char *)x + bytes <= (char *)D || (char *)D + d.bytes() <= (char *)x; };
	REQUIRE(apart(A, a.bytes()) && apart(B, b.bytes()));

	float alpha = *(const float *)alphaAt * (1 + setting("EMULATED_ERROR", 0) / 1000.0f), beta = *(const float *)betaAt;
	enqueue(stream, [=] {
		std::vector<float> left = factor(A, a, turnA, tf32), right = factor(B, b, turnB, tf32), sums(m);
		for (long j = 0; j < n; j++) {
			std::fill(sums.begin(), sums.end(), 0.0f);
			for (long l = 0; l < k; l++) {
				float x = right[j * k + l];
				for (long i = 0; i < m; i++) sums[i] += left[l * m + i] * x;
			}
			float *column = (float *)D + j * d.stride;
			for (long i = 0; i < m; i++) column[i] = alpha * sums[i] + (beta == 0 ? 0 : beta * column[i]);
		}
	});
	OK;
}
