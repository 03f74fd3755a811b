"""Writes random quantised graphs as ONNX files, for a fuzzer to start from."""

import argparse
from pathlib import Path

import onnx
from random_graph import random_graph


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("count", type=int)
    options = parser.parse_args()
    for seed in range(options.count):
        onnx.save(random_graph(seed, None).model(), options.folder / f"random_{seed}.onnx")


if __name__ == "__main__":
    main()
