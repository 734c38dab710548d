// The cuda engine's kernels. Each takes one struct, whose twin is in kernels.go.
//
// A thread works on four neighbouring numbers. Threads share nothing and every sum
// has a fixed order, so results repeat bit for bit. NVRTC has no headers.

#define INLINE __device__ __forceinline__
#define KERNEL extern "C" __global__ void
#define UNROLL _Pragma("unroll")
#define EACH(i, n) UNROLL for (int i = 0; i < (n); i++)

typedef long long Index;

struct alignas(16) Four { float at[4]; };
struct alignas(8) FourHalves { unsigned short at[4]; };

INLINE Index thread() { return (Index)blockIdx.x * blockDim.x + threadIdx.x; }

INLINE Four load(const float *from, Index i) { return *(const Four *)(from + i); }

// bfloat16 rounds to the nearest, and ties to even.
INLINE unsigned short bfloat16(float x) {
	unsigned bits = __float_as_uint(x);
	return x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

INLINE void store(void *to, Index i, const Four &x, bool half = false) {
	if (half) {
		FourHalves rounded;
		EACH(k, 4) rounded.at[k] = bfloat16(x.at[k]);
		*(FourHalves *)((unsigned short *)to + i) = rounded;
	} else {
		*(Four *)((float *)to + i) = x;
	}
}

// Both take the exponential of −|x|, which cannot overflow.
INLINE float sigmoid(float x) {
	float e = __expf(-fabsf(x));
	return __fdividef(x < 0 ? e : 1.0f, 1 + e);
}
INLINE float softplus(float x) { return fmaxf(x, 0.0f) + __logf(1 + __expf(-fabsf(x))); }

// An activation is a function of one or three terms. apply returns its value and
// writes its partial derivatives; curvature writes their derivatives in a direction.

struct Identity {
	static constexpr int terms = 1;
	static INLINE float apply(float *slope, const float *in) {
		slope[0] = 1;
		return in[0];
	}
	static INLINE void curvature(float *curve, const float *, const float *) { curve[0] = 0; }
};

struct Softplus {
	static constexpr int terms = 1;
	static INLINE float apply(float *slope, const float *in) {
		slope[0] = sigmoid(in[0]);
		return softplus(in[0]);
	}
	static INLINE void curvature(float *curve, const float *in, const float *along) {
		float g = sigmoid(in[0]);
		curve[0] = g * (1 - g) * along[0];
	}
};

// y·σ(y)
struct SiLU {
	static constexpr int terms = 1;
	static INLINE float apply(float *slope, const float *in) {
		float y = in[0], g = sigmoid(y);
		slope[0] = g + y * g * (1 - g);
		return y * g;
	}
	static INLINE void curvature(float *curve, const float *in, const float *along) {
		float y = in[0], g = sigmoid(y);
		curve[0] = g * (1 - g) * (2 + y * (1 - 2 * g)) * along[0];
	}
};

// y·σ(y·s) with s = softplus(a) − softplus(b), of the terms y, a and b.
struct Gated {
	static constexpr int terms = 3;
	static INLINE float apply(float *slope, const float *in) {
		float y = in[0], s = softplus(in[1]) - softplus(in[2]), g = sigmoid(y * s), q = g * (1 - g);
		slope[0] = g + y * s * q;
		slope[1] = y * y * q * sigmoid(in[1]);
		slope[2] = -y * y * q * sigmoid(in[2]);
		return y * g;
	}
	static INLINE void curvature(float *curve, const float *in, const float *along) {
		float y = in[0], s = softplus(in[1]) - softplus(in[2]), g = sigmoid(y * s), q = g * (1 - g);
		float a = sigmoid(in[1]), b = sigmoid(in[2]);
		float dz = along[0] * s + y * (a * along[1] - b * along[2]), dq = q * (1 - 2 * g) * dz;
		float byS = y * y * q, curveS = 2 * y * q * along[0] + y * y * dq;
		curve[0] = 2 * q * dz + y * s * dq;
		curve[1] = a * (curveS + byS * (1 - a) * along[1]);
		curve[2] = -b * (curveS + byS * (1 - b) * along[2]);
	}
};

// The vectors of a node. The first three join term 0, and the others terms 1 and 2.
enum { BIAS, BY_T, BY_R, GATE_T, GATE_R, VECTORS };

// A matrix holds its rows' values, and below them their tangents if it has two orders.
struct Node {
	const float *products[3]; // of each term's linear map
	void *pulled[3];          // their cotangents, or null
	void *result;
	const float *cotangent; // of the result
	const float *times;     // dt and dr, then t and r for each row
	const float *weights;
	float *partials;      // a row for each span, with the vectors' gradients where the weights have the vectors
	int vectors[VECTORS]; // offsets in the weights, or −1
	int held[3];          // orders in each product; the others are zero
	int halfPulled[3], halfResult;
	int rows, width, orders;
	int span;         // rows for each thread
	int stride;       // of partials
	int period, live; // of each period of columns, those from live on are padding
};

// A Strip is one thread's share of a node: four columns of a span of rows.
template <class Activation> struct Strip {
	static constexpr int terms = Activation::terms, vectors = GATE_T + terms - 1;
	int chunk, column, from, to;
	Four vector[VECTORS];
	float in[4][terms], along[4][terms]; // the terms of the row in hand, and their tangents
	float t, r, dt, dr;

	INLINE Strip(const Node &s) {
		chunk = thread() / (s.width / 4), column = thread() % (s.width / 4) * 4;
		from = chunk * s.span, to = from + s.span < s.rows ? from + s.span : s.rows;
		dt = s.times[0], dr = s.times[1];
		EACH(v, vectors) vector[v] = s.vectors[v] < 0 ? Four{} : load(s.weights, s.vectors[v] + column);
	}

	INLINE Index at(const Node &s, int order, int row) const { return (Index)(order * s.rows + row) * s.width + column; }

	INLINE void read(const Node &s, int row) {
		t = s.times[2 + 2 * row], r = s.times[3 + 2 * row];
		EACH(i, terms) {
			Four value = s.held[i] > 0 ? load(s.products[i], at(s, 0, row)) : Four{};
			Four tangent = s.held[i] > 1 ? load(s.products[i], at(s, 1, row)) : Four{};
			EACH(k, 4) {
				if (i == 0) {
					in[k][i] = value.at[k] + vector[BIAS].at[k] + t * vector[BY_T].at[k] + r * vector[BY_R].at[k];
					along[k][i] = tangent.at[k] + dt * vector[BY_T].at[k] + dr * vector[BY_R].at[k];
				} else {
					in[k][i] = value.at[k] + vector[GATE_T + i - 1].at[k];
					along[k][i] = tangent.at[k];
				}
			}
		}
	}
};

// forward adds the vectors to the products, and writes the activation with its tangent.
template <class Activation> INLINE void forward(const Node &s) {
	constexpr int terms = Activation::terms;
	Strip<Activation> p(s);
	for (int row = p.from; row < p.to; row++) {
		p.read(s, row);
		Four value, tangent = {};
		EACH(k, 4) {
			float slope[terms];
			value.at[k] = Activation::apply(slope, p.in[k]);
			if (s.orders > 1) {
				EACH(i, terms) tangent.at[k] += slope[i] * p.along[k][i];
			}
		}
		if (p.column % s.period >= s.live) value = tangent = Four{};
		store(s.result, p.at(s, 0, row), value, s.halfResult);
		if (s.orders > 1) store(s.result, p.at(s, 1, row), tangent, s.halfResult);
	}
}

// backward evaluates the activation again. With h̄ and ḣ̄ for the cotangents of its
// value and tangent, those of a term's are h̄·slope + ḣ̄·curve and ḣ̄·slope.
template <class Activation, int orders> INLINE void backward(const Node &s) {
	constexpr int terms = Activation::terms;
	Strip<Activation> p(s);
	if (p.from >= s.rows) return;
	Four sums[VECTORS] = {};
	for (int row = p.from; row < p.to; row++) {
		p.read(s, row);
		Four cotangent[2] = {}, pulled[2][terms];
		EACH(order, orders) cotangent[order] = load(s.cotangent, p.at(s, order, row));
		EACH(k, 4) {
			float slope[terms], curve[terms];
			Activation::apply(slope, p.in[k]);
			if (orders > 1) Activation::curvature(curve, p.in[k], p.along[k]);
			EACH(i, terms) {
				pulled[0][i].at[k] = cotangent[0].at[k] * slope[i];
				pulled[1][i].at[k] = orders > 1 ? cotangent[1].at[k] * slope[i] : 0;
				if (orders > 1) pulled[0][i].at[k] += cotangent[1].at[k] * curve[i];
				sums[i == 0 ? BIAS : GATE_T + i - 1].at[k] += pulled[0][i].at[k];
			}
			sums[BY_T].at[k] += p.t * pulled[0][0].at[k] + p.dt * pulled[1][0].at[k];
			sums[BY_R].at[k] += p.r * pulled[0][0].at[k] + p.dr * pulled[1][0].at[k];
		}
		EACH(i, terms) EACH(order, orders) {
			if (s.pulled[i]) store(s.pulled[i], p.at(s, order, row), pulled[order][i], s.halfPulled[i]);
		}
	}
	EACH(v, Strip<Activation>::vectors) {
		if (s.vectors[v] >= 0) store(s.partials, (Index)p.chunk * s.stride + s.vectors[v] + p.column, sums[v]);
	}
}

#define NODE_KERNELS(Activation)                                         \
	KERNEL forward##Activation(Node s) { forward<Activation>(s); }       \
	KERNEL backward##Activation(Node s) { backward<Activation, 1>(s); }  \
	KERNEL backwardBoth##Activation(Node s) { backward<Activation, 2>(s); }

NODE_KERNELS(Identity)
NODE_KERNELS(Softplus)
NODE_KERNELS(SiLU)
NODE_KERNELS(Gated)

struct Columns {
	void *sums;
	const void *matrix;
	int rows, width;
};

template <class Number> INLINE Number sumColumn(const Columns &c) {
	const Number *column = (const Number *)c.matrix + thread();
	Number sum = 0;
	_Pragma("unroll 16") for (int row = 0; row < c.rows; row++) sum += column[(Index)row * c.width];
	return sum;
}

// addColumns adds the sums of a float matrix's columns, a thread for each.
KERNEL addColumns(Columns c) {
	if (thread() < c.width) ((float *)c.sums)[thread()] += sumColumn<float>(c);
}

// foldColumns writes the sums of a double matrix's columns, a thread for each.
KERNEL foldColumns(Columns c) {
	if (thread() < c.width) ((double *)c.sums)[thread()] = sumColumn<double>(c);
}

struct Slots {
	double *sums;              // three for each lane
	const float *gradients[2]; // null stands for zeros
	Index size, lanes;
};

// innerProducts sums first², first·second and second² over every lanes-th four numbers.
KERNEL innerProducts(Slots s) {
	if (thread() >= s.lanes) return;
	double sums[3] = {};
	for (Index i = 4 * thread(); i < s.size; i += 4 * s.lanes) {
		Four g[2];
		EACH(slot, 2) g[slot] = s.gradients[slot] ? load(s.gradients[slot], i) : Four{};
		EACH(k, 4) {
			double first = g[0].at[k], second = g[1].at[k];
			sums[0] += first * first, sums[1] += first * second, sums[2] += second * second;
		}
	}
	EACH(j, 3) s.sums[3 * thread() + j] = sums[j];
}

// The formulas of package optimiser.
enum { SUM, SQUARE, RATIO, ZERO, MOST_OPERATIONS = 12 };

struct Operations {
	float *to[MOST_OPERATIONS];
	const float *x[MOST_OPERATIONS], *y[MOST_OPERATIONS];
	Index size;
	float a[MOST_OPERATIONS], b[MOST_OPERATIONS];
	int formula[MOST_OPERATIONS];
	int count;
};

// operate does the optimiser's operations in turn. What one writes, the next finds in the cache.
KERNEL operate(Operations o) {
	Index i = 4 * thread();
	EACH(n, MOST_OPERATIONS) {
		if (i >= o.size || n >= o.count) return;
		Four x = load(o.x[n], i), y = load(o.y[n], i), result = {};
		EACH(k, 4) {
			float ax = o.a[n] * x.at[k];
			if (o.formula[n] == SUM) result.at[k] = ax + o.b[n] * y.at[k];
			if (o.formula[n] == SQUARE) result.at[k] = ax * x.at[k] + o.b[n] * y.at[k];
			if (o.formula[n] == RATIO) result.at[k] = ax / (sqrtf(y.at[k]) + o.b[n]);
		}
		store(o.to[n], i, result);
	}
}

struct Rounding {
	void *halves;
	const float *weights;
	Index size;
};

// halve rounds the weights to bfloat16.
KERNEL halve(Rounding r) {
	Index i = 4 * thread();
	if (i < r.size) store(r.halves, i, load(r.weights, i), true);
}
