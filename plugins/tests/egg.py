"""A test shape that needs only NumPy, so that it can be made inside any host."""

import numpy as np

DEPTH = 0.02


def dented_egg(rings=48, depth=DEPTH):
    """Points, triangles and a vertex that is pushed in. Its mirrors are x = 0 and y = 0."""
    count = 2 * rings
    down, around = np.meshgrid(
        np.linspace(0.02, np.pi - 0.02, rings), np.arange(count) * np.pi / rings, indexing="ij"
    )
    radius = np.sin(down) * (1 + 0.3 * np.cos(down))
    grid = np.stack(
        [0.5 * radius * np.cos(around), 0.8 * radius * np.sin(around), np.cos(down)], -1
    )
    ring, step = rings // 3, count // 8
    outward = np.cross(
        grid[ring + 1, step] - grid[ring - 1, step], grid[ring, step + 1] - grid[ring, step - 1]
    )
    grid[ring, step] -= depth * outward / np.linalg.norm(outward)
    a = np.arange(rings * count).reshape(rings, count)
    b = np.roll(a, -1, axis=1)
    faces = np.stack([a[:-1], a[1:], b[1:], a[:-1], b[1:], b[:-1]], -1).reshape(-1, 3)
    return grid.reshape(-1, 3), faces, ring * count + step
