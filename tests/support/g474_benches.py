"""The emulated lift with STM32G474 boards."""

NODES = ["drive", "dispatcher", "door-front", "door-back", "car", "hall"]


def g474_bench(step: int = 1) -> str:
    """A bench file in which every `step`th board is a G474, and the others are F103s."""
    boards = ["nucleo-f103rb" if place % step else "nucleo-g474re" for place in range(len(NODES))]
    return "nodes:\n" + "".join(f"  {node}: {{placement: emulated, board: {board}}}\n"
                                for node, board in zip(NODES, boards))
