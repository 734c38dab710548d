"""Samples from a model file of bench's, with NumPy alone.

    python sample.py model.safetensors 1000 samples.npy [NFE]

It serves the plain network, from the manifold's own prior, for the methods that sample by
jumps. Points are rows of ambient coordinates, as `bench sample --coords ambient` writes them.
"""
import json
import sys

import numpy as np

JUMPING = {"rmf", "rmf-ot", "rmf-mt", "alpha-rmf", "irmf", "woo-rmf", "rmf-distill", "g-lsd", "g-esd", "g-psd"}


def load(path: str) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """Reads a safetensors file's tensors and metadata."""
    with open(path, "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = file.read()
    meta = header.pop("__metadata__")
    return {
        name: np.frombuffer(data[slice(*t["data_offsets"])], {"F32": "<f4", "F64": "<f8"}[t["dtype"]]).reshape(t["shape"])
        for name, t in header.items()
    }, meta


class Model:
    def __init__(self, path: str) -> None:
        self.tensors, meta = load(path)
        self.manifold, self.shape = meta["manifold"], json.loads(meta.get("rmfbench.architecture", "{}"))
        if meta["method"] not in JUMPING or "prior" in meta or self.shape["kind"] != "plain" or self.manifold not in ("sphere", "torus", "so3"):
            raise ValueError(f"{path} needs more than this example has; use bench sample")

    def noise(self, count: int, rng: np.random.Generator) -> np.ndarray:
        size = (count, self.shape["outputs"])
        if self.manifold == "torus":
            return rng.uniform(0, 2 * np.pi, size)
        if self.manifold == "so3":
            q, r = np.linalg.qr(rng.normal(size=(count, 3, 3)))
            q = q * np.sign(np.einsum("nii->ni", r))[:, None]
            return (q * np.linalg.det(q)[:, None, None]).reshape(size)
        x = rng.normal(size=size)
        return x / np.linalg.norm(x, axis=1, keepdims=True)

    def network(self, x: np.ndarray, r: float, t: float, label: int) -> np.ndarray:
        w = self.tensors
        h = np.hstack([np.sin(x), np.cos(x)]) if self.manifold == "torus" else x
        if "extra.frequencies" in w:
            fade = np.exp(-0.5 * (self.shape.get("damping", 0) * t * np.linalg.norm(w["extra.frequencies"], axis=1)) ** 2)
            phase = h @ w["extra.frequencies"].T
            h = np.hstack([h, fade * np.sin(phase), fade * np.cos(phase)])
        for i in range(self.shape["layers"]):
            if i > 0:
                h = h * 0.5 * (1 + np.tanh(h / 2))
            h = h @ w[f"{i}.weight"].T + w[f"{i}.bias"] + t * w[f"{i}.t"] + r * w[f"{i}.r"]
            if i == 0 and "labels" in w:
                h = h + w["labels"][label]
        return h

    def exp(self, x: np.ndarray, raw: np.ndarray) -> np.ndarray:
        """Follows the geodesic along the tangent that the network's output stands for."""
        if self.manifold == "torus":
            return (x + raw) % (2 * np.pi)
        if self.manifold == "so3":
            skew = (raw.reshape(-1, 3, 3) - raw.reshape(-1, 3, 3).transpose(0, 2, 1)) / 2
            turns = np.linalg.norm(skew, axis=(1, 2), keepdims=True) / np.sqrt(2) / np.pi
            rotation = np.eye(3) + np.sinc(turns) * skew + np.sinc(turns / 2) ** 2 / 2 * skew @ skew
            return (x.reshape(-1, 3, 3) @ rotation).reshape(-1, 9)
        v = raw - np.sum(x * raw, axis=1, keepdims=True) * x
        angle = np.linalg.norm(v, axis=1, keepdims=True)
        return np.cos(angle) * x + np.sinc(angle / np.pi) * v

    def sample(self, x: np.ndarray, nfe: int = 1, label: int = -1) -> np.ndarray:
        """Takes noise to data. A label indexes the metadata's classes, and -1 is no label."""
        for i in range(nfe, 0, -1):
            x = self.exp(x, -self.network(x, (i - 1) / nfe, i / nfe, label) / nfe)
        return x


if __name__ == "__main__":
    model = Model(sys.argv[1])
    np.save(sys.argv[3], model.sample(model.noise(int(sys.argv[2]), np.random.default_rng()), *map(int, sys.argv[4:])))
