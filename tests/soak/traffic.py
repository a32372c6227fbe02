"""Seeded random passenger files that are hard on a lift."""

import random

COURSE = [(1, "FRONT"), (1, "BACK"), (2, "BACK"), (7, "BACK")] + [(f, "FRONT") for f in range(3, 9)]
LANDINGS = {"course": COURSE, "classic": COURSE, "office": [(f, "FRONT") for f in range(1, 21)]}


def line(time, start, end):
    return f"{time:.2f}s {start[0]} {start[1]} {end[0]} {end[1]}"


def steady(rng, landings):
    time = 0
    for _ in range(rng.randint(10, 40)):
        time += rng.expovariate(1 / rng.choice([2, 8, 25]))
        yield line(time, rng.choice(landings), rng.choice(landings))


def crowds(rng, landings):
    """Groups larger than the car, all at once, at one landing or at both of a floor."""
    for _ in range(rng.randint(1, 3)):
        time, floor = rng.uniform(0, 150), rng.choice(landings)[0]
        here = [landing for landing in landings if landing[0] == floor]
        for _ in range(rng.randint(10, 28)):
            yield line(time + rng.choice([0, rng.uniform(0, 30)]), rng.choice(here),
                       rng.choice(landings))


def same_floor(rng, landings):
    for _ in range(rng.randint(5, 25)):
        start = rng.choice(landings[:4])
        ends = [landing for landing in landings if landing[0] == start[0]]
        yield line(rng.uniform(0, 120), start, rng.choice(ends))


def in_car(rng, landings):
    """Up to twice the capacity, already aboard."""
    for _ in range(rng.randint(1, 19)):
        yield line(0, (0, rng.choice(["FRONT", "BACK"])), rng.choice(landings))


def trickle(rng, landings):
    """People who keep arriving at one landing at every moment of its door's cycle."""
    start, time = rng.choice(landings), 0
    for _ in range(rng.randint(10, 30)):
        time += rng.uniform(0, 9)
        yield line(time, start, rng.choice(landings))


KINDS = [steady, crowds, same_floor, in_car, trickle]


def generate(building, seed):
    """The first seeds give each kind alone, and later ones mixtures."""
    rng = random.Random(f"{building} {seed}")
    kinds = [KINDS[seed]] if seed < len(KINDS) else rng.sample(KINDS, rng.randint(1, 4))
    return "".join(f"{text}\n" for kind in kinds for text in kind(rng, LANDINGS[building]))
