"""Riemannian MeanFlow (Zhong et al.) in PyTorch, as an outside program for bench.

Data is at t = 0 and uniform noise at t = 1. The network u(x, r, t) is the average velocity
from r to t, so one evaluation jumps from t down to r. See docs/own-method.md.
"""

import json
import math
import os
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.func import jvp

JOB = Path(os.environ["BENCH_JOB"])
DEFAULTS = {"layers": 6, "width": 96, "steps": 2000, "batch": 512, "lr": 5e-3, "equal": 0.5}


def dot(a, b):
    return (a * b).sum(1, keepdim=True)


class Sphere:
    """Points are unit vectors."""

    def __init__(self, ambient):
        self.ambient = ambient
        self.log_volume = math.log(2) + ambient / 2 * math.log(math.pi) - math.lgamma(ambient / 2)

    def noise(self, n):
        return nn.functional.normalize(torch.randn(n, self.ambient))

    def features(self, x):
        return x

    def project(self, x, v):
        return v - dot(x, v) * x

    def exp(self, x, v):
        angle = v.norm(dim=1, keepdim=True)
        return nn.functional.normalize(angle.cos() * x + torch.sinc(angle / math.pi) * v)

    def log(self, x, y):
        v = self.project(x, y)
        return torch.atan2(v.norm(dim=1, keepdim=True), dot(x, y)) * nn.functional.normalize(v)


class Torus:
    """Points are angles in radians."""

    def __init__(self, ambient):
        self.ambient, self.log_volume = ambient, ambient * math.log(math.tau)

    def noise(self, n):
        return math.tau * torch.rand(n, self.ambient)

    def features(self, x):
        return torch.cat([x.sin(), x.cos()], 1)

    def project(self, x, v):
        return v

    def exp(self, x, v):
        return (x + v) % math.tau

    def log(self, x, y):
        return (y - x + math.pi) % math.tau - math.pi


class Rotations:
    """Points are 3×3 matrices, by rows."""

    def __init__(self, ambient):
        self.ambient, self.log_volume = ambient, math.log(8 * math.pi**2)

    def noise(self, n):
        a, b = nn.functional.normalize(torch.randn(2, n, 3), dim=2)
        b = nn.functional.normalize(b - dot(a, b) * a)
        return torch.cat([a, b, torch.linalg.cross(a, b)], 1)

    def features(self, x):
        return x

    def project(self, x, v):
        r, v = x.view(-1, 3, 3), v.reshape(-1, 3, 3)
        return ((v - r @ v.mT @ r) / 2).flatten(1)

    def exp(self, x, v):
        r = x.view(-1, 3, 3)
        return (r @ torch.linalg.matrix_exp(r.mT @ v.view(-1, 3, 3))).flatten(1)

    def log(self, x, y):
        v = self.project(x, y)  # of length √2 sin θ, while x·y = 1 + 2 cos θ
        angle = torch.atan2(v.norm(dim=1, keepdim=True) / math.sqrt(2), (dot(x, y) - 1) / 2)
        return math.sqrt(2) * angle * nn.functional.normalize(v)


class Velocity(nn.Module):
    def __init__(self, manifold, layers, width):
        super().__init__()
        self.manifold = manifold
        sizes = [manifold.features(manifold.noise(1)).shape[1] + 2] + [width] * (layers - 1)
        self.net = nn.Sequential()
        for fan_in, fan_out in zip(sizes, sizes[1:]):
            self.net.extend([nn.Linear(fan_in, fan_out), nn.SiLU()])
            nn.init.kaiming_uniform_(self.net[-2].weight)
        self.net.append(nn.Linear(sizes[-1], manifold.ambient))

    def forward(self, x, r, t):
        inputs = torch.cat([self.manifold.features(x), r.expand(len(x), 1), t.expand(len(x), 1)], 1)
        return self.manifold.project(x, self.net(inputs))


def loss(u, data, equal):
    """Regress on the MeanFlow identity, u = v − (t − r)·Du, with Du held constant."""
    m, n = u.manifold, len(data)
    r, t = torch.rand(2, n, 1).sort(0).values
    same = int(equal * n)  # these rows are plain flow matching
    r[:same] = t[:same] = torch.rand(same, 1)
    direction, one = m.log(data, m.noise(n)), torch.ones(n, 1)
    x, v = jvp(lambda t: m.exp(data, t * direction), (t,), (one,))
    average, derivative = jvp(lambda x, t: u(x, r, t), (x, t), (v, one))
    error = average - v + (t - r) * m.project(x, derivative).detach()
    return dot(error, error).mean()


def train(u, data, params):
    optimizer = torch.optim.AdamW(u.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, params["lr"], params["steps"], pct_start=0.05, cycle_momentum=False)
    for step in range(params["steps"]):
        value = loss(u, data[torch.randint(len(data), (params["batch"],))], params["equal"])
        optimizer.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(u.parameters(), 1)
        optimizer.step()
        schedule.step()
        if step % 500 == 0:
            print(f"step {step}: loss {value.item():.3f}", flush=True)


@torch.no_grad()
def sample(u, count, nfe):
    x, times = u.manifold.noise(count), torch.linspace(1, 0, nfe + 1)
    for t, r in zip(times, times[1:]):
        x = u.manifold.exp(x, (r - t) * u(x, r, t))
    return x


def divergence(u, x, t):
    """The trace of the derivative of u(x, t, t), within the tangent space."""
    x = x.detach().requires_grad_()
    velocity, total = u(x, t, t), 0
    for axis in torch.eye(x.shape[1]):
        e = u.manifold.project(x.detach(), axis.expand_as(x))
        total += dot(e, torch.autograd.grad(velocity, x, e, retain_graph=True)[0])
    return velocity.detach(), total


def log_density(u, x, steps=100):
    """Follow u(x, t, t) to the noise by the midpoint rule: log p = ∫ div u dt − log volume."""
    m, total, dt = u.manifold, 0, 1 / steps
    u.requires_grad_(False)
    for t in torch.arange(steps) * dt:
        velocity, spread = divergence(u, m.exp(x, dt / 2 * u(x, t, t)), t + dt / 2)
        x, total = m.exp(x, dt * m.project(x, velocity)), total + dt * spread
    return total[:, 0] - m.log_volume


def main():
    torch.manual_seed(int(os.environ["BENCH_SEED"]))
    params = DEFAULTS | json.loads((JOB / "params.json").read_text())
    if unknown := params.keys() - DEFAULTS.keys():
        raise SystemExit(f"unknown params {sorted(unknown)}; choose from {list(DEFAULTS)}")
    space, manifolds = json.loads((JOB / "manifold.json").read_text()), {"sphere": Sphere, "torus": Torus, "so3": Rotations}
    if space["name"] not in manifolds:
        raise SystemExit(f"this example knows {list(manifolds)}, not {space['name']}")
    u = Velocity(manifolds[space["name"]](space["ambient"]), params["layers"], params["width"])

    def points(name):
        return torch.from_numpy(np.load(JOB / f"{name}.npy")).float()

    if os.environ["BENCH_PHASE"] == "density":
        u.load_state_dict(torch.load(JOB / "weights.pt"))
        np.save(JOB / "log_density.npy", log_density(u, points("points")).numpy())
        return
    train(u, points("train"), params)
    torch.save(u.state_dict(), JOB / "weights.pt")
    for nfe in os.environ["BENCH_NFE"].split():
        np.save(JOB / f"samples-{nfe}.npy", sample(u, int(os.environ["BENCH_COUNT"]), int(nfe)).numpy())


if __name__ == "__main__":
    main()
