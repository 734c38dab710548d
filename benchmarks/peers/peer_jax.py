"""Time one training step in JAX, whole and jitted, many steps to a call. Prints one JSON line.

It skips the JVP on rows with r = t. Geometry is left out, which favours the peer.
Choose its cores with taskset.
"""

import argparse
import json
import statistics
import time

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

Weights = dict[str, Array]
State = tuple[Weights, Weights, Weights]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--method", choices=["rmf", "rmf-mt"], default="rmf")
parser.add_argument("--kind", choices=["plain", "paper"], default="paper")
parser.add_argument("--precision", choices=["float32", "bfloat16"], default="float32")
for name, default in dict(dim=2, layers=4, width=512, batch=2048, equal=0.75, seconds=3.0).items():
    parser.add_argument("--" + name, type=type(default), default=default)
args = parser.parse_args()

equal = int(args.equal * args.batch)
steps_per_call = int(np.clip(2e9 / (args.batch * args.layers * args.width**2), 1, 100))


def initial_weights(rng: np.random.Generator) -> Weights:
    def uniform(bound: float, *shape: int) -> Array:
        return jnp.asarray(rng.uniform(-bound, bound, shape))

    sizes = [args.dim] + [args.width] * (args.layers - 1) + [args.dim]
    weights = {}
    for i, (fan_in, fan_out) in enumerate(zip(sizes, sizes[1:])):
        hidden, bound = i < args.layers - 1, fan_in**-0.5
        weights[f"{i}.weight"] = uniform(bound * (6**0.5 if args.kind == "plain" and hidden else 1), fan_out, fan_in)
        weights[f"{i}.bias"] = uniform(bound, fan_out)
        for which in "tr":
            weights[f"{i}.{which}"] = uniform(1.0 if args.kind == "plain" and i == 0 else 0.0, fan_out)
            if args.kind == "paper" and hidden:
                gate, units = f"{i}.gate_{which}", min(64, 4 * args.width)
                weights[f"{gate}.0.weight"], weights[f"{gate}.0.bias"] = uniform(1, units), uniform(1, units)
                weights[f"{gate}.1.weight"] = uniform(units**-0.5, args.width, units)
                weights[f"{gate}.1.bias"] = uniform(units**-0.5, args.width)
    return weights


def network(w: Weights, h: Array, r: Array, t: Array) -> Array:
    def affine(name: str, h: Array) -> Array:
        product = h.astype(args.precision) @ w[f"{name}.weight"].T.astype(args.precision)
        return product.astype("float32") + w[f"{name}.bias"]

    def gate(name: str, time: Array) -> Array:
        return jax.nn.softplus(affine(f"{name}.1", jax.nn.softplus(time * w[f"{name}.0.weight"] + w[f"{name}.0.bias"])))

    for i in range(args.layers):
        h = affine(str(i), h) + t * w[f"{i}.t"] + r * w[f"{i}.r"]
        if i < args.layers - 1:
            slope = gate(f"{i}.gate_t", t) - gate(f"{i}.gate_r", r) if args.kind == "paper" else 1
            h = h * jax.nn.sigmoid(slope * h)
    return h


def losses(w: Weights, data: Array, noise: Array, r: Array, t: Array) -> tuple[Array, Array]:
    """L1 and L2 of the decomposed objective."""
    v = noise - data
    x = data + t * v
    head = network(w, x[:equal], t[:equal], t[:equal])
    tail, derivative = jax.jvp(
        lambda x, t: network(w, x, r[equal:], t), (x[equal:], t[equal:]), (v[equal:], jnp.ones_like(t[equal:]))
    )
    e = jnp.concatenate([head, tail]) - v
    correction = (t - r)[equal:] * jax.lax.stop_gradient(derivative)
    return (e * e).sum(-1).mean(), 2 * (tail * correction).sum() / len(t)


def pcgrad(g1: Weights, g2: Weights) -> Weights:
    cross, n1, n2 = (sum((a[k] * b[k]).sum() for k in a) for a, b in ((g1, g2), (g1, g1), (g2, g2)))
    conflict = jnp.minimum(cross, 0)
    return {k: g1[k] * (1 - conflict / (n1 + 1e-12)) + g2[k] * (1 - conflict / (n2 + 1e-12)) for k in g1}


def adamw(state: State, gradient: Weights, count: int = 1000, lr: float = 5e-4, decay: float = 0.01) -> State:
    weights, first, second = state
    first = {k: 0.9 * first[k] + 0.1 * gradient[k] for k in weights}
    second = {k: 0.999 * second[k] + 0.001 * gradient[k] ** 2 for k in weights}
    weights = {
        k: w * (1 - lr * decay) - lr * first[k] / (1 - 0.9**count) / (jnp.sqrt(second[k] / (1 - 0.999**count)) + 1e-8)
        for k, w in weights.items()
    }
    return weights, first, second


def step(state: State, key: Array) -> tuple[State, None]:
    keys = jax.random.split(key, 3)
    data, noise = (jax.random.normal(k, (args.batch, args.dim)) for k in keys[:2])
    t, share = jax.random.uniform(keys[2], (2, args.batch, 1))
    batch = (data, noise, t * share, t)
    if args.method == "rmf":
        gradient = jax.grad(lambda w: sum(losses(w, *batch)))(state[0])
    else:
        gradient = pcgrad(*(jax.grad(lambda w, i=i: losses(w, *batch)[i])(state[0]) for i in (0, 1)))
    return adamw(state, gradient), None


weights = initial_weights(np.random.default_rng(0))
zeros = jax.tree.map(jnp.zeros_like, weights)
state, times = (weights, zeros, zeros), []
run = jax.jit(lambda state, key: jax.lax.scan(step, state, jax.random.split(key, steps_per_call))[0])
while len(times) < 4 or sum(times[1:]) < args.seconds:
    start = time.perf_counter()
    state = jax.block_until_ready(run(state, jax.random.key(len(times))))
    times.append(time.perf_counter() - start)
milliseconds = 1e3 * statistics.median(times[1:]) / steps_per_call
print(json.dumps({"peer": f"jax {jax.__version__}", **vars(args), "ms_per_step": round(milliseconds, 3)}))
