"""Holds a build to what release b692e2f promised: its tensors, fields, flags, keys and ports.

    release_test.py PROGRAM PART            fails unless every line of pinned/PART.txt still holds
    release_test.py PROGRAM PART --print    prints what holds of PROGRAM

Each part runs the program as a user would, and states what it finds as lines of text. The pinned
lines were printed by the release itself. A later build may have more, but none may go or change.
Cycles, energy and area are free to move, so they are in docs/model.csv and not here.
"""

import contextlib
import csv
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy
import onnx.parser

HERE = Path(__file__).resolve().parent
PROGRAM = Path(sys.argv[1]).resolve()
COMMANDS = ["run", "count", "compare", "sweep", "verify", "import", "schema", "list", "show"]
CONFIGS = ["pack2304", "pack9216", "pack576w", "matrix48", "matrix96", "tiny"]
NETWORKS = ["article", "alexnet", "vgg16", "resnet18", "resnet50", "mobilenet_v2"]
NETWORKS += ["encoder", "bert_base", "gpt2"]
# Where intermediates live must change no tensor.
PLACEMENTS = ["pack2304 --set fuse_layers=false", "pack9216 --set shared_buffer.kib=4096"]
PLACEMENTS += ["tiny --set fuse_layers=false --set shared_buffer.kib=64"]


def packsim(arguments, status=0):
    done = subprocess.run([PROGRAM, *arguments.split()], capture_output=True, text=True)
    assert done.returncode == status, f"packsim {arguments}: {done.returncode}\n{done.stderr}"
    return done.stdout


def fields(report, value, path=""):
    """The path and the JSON type of every leaf. The items of a list share one path."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from fields(report, item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(report, item, f"{path}[]")
    elif value is not None:
        yield f"field of {report}: {path} {type(value).__name__}"
        # A time is a real number, which the release's traces wrote as an int where it was 0.
        if path == ".traceEvents[].ts":
            yield f"field of {report}: {path} int"


def json_fields(report, file):
    return fields(report, json.loads(Path(file).read_text()))


def columns(report, file):
    with open(file, newline="") as stream:
        names = next(csv.reader(stream))
    for place, name in enumerate(names, 1):
        yield f"column of {report}: {name}"
        yield f"column {place} of {report}: {name}"


def keys(kind, schema, path=""):
    """The keys and choices that a JSON Schema allows."""
    for key, item in schema.get("properties", {}).items():
        yield f"key of {kind}: {path}.{key}"
        yield from keys(kind, item, f"{path}.{key}")
    for choice in schema.get("enum", []):
        yield f"choice of {kind}: {path} {choice}"
    for item in [*schema.get("anyOf", []), *([schema["items"]] if "items" in schema else [])]:
        yield from keys(kind, item, path)
    for case in schema.get("allOf", []):
        yield from keys(kind, case["then"], f"{path}.{case['if']['properties']['op']['const']}")


def results(workload, options):
    """For each layer: its shape, scale and MACs, and a digest of its tensor's file."""
    shutil.rmtree("saved", ignore_errors=True)
    report = json.loads(packsim(f"run {workload} {options} --save-tensors saved --json -"))
    for layer in report["layers"]:
        name = re.sub(r"[^\w.-]", lambda match: f"%{ord(match[0]):02X}", layer["name"])
        digest = hashlib.sha256(Path(f"saved/{name}.npy").read_bytes()).hexdigest()[:16]
        shape, kind, scale, zero_point = (
            layer["output"][key] for key in ("shape", "type", "scale", "zero_point")
        )
        yield (
            f"{workload} {layer['name']}: {layer['op']} {shape} {kind} {scale} {zero_point}, "
            f"{layer['macs']} MACs, {digest}"
        )


def make_onnx_files():
    onnx.save(onnx.parser.parse_model(Path("quantised.onnxtxt").read_text()), "quantised.onnx")
    numpy.save("x.npy", ((numpy.arange(72) * 37 % 101 - 50) / 16).astype("f4").reshape(1, 2, 6, 6))


def operators():
    """A line holds only if it does so on every config."""
    make_onnx_files()
    for workload in ["maps.yaml", "matrices.yaml", "ragged.yaml", "topology.csv", "quantised.onnx"]:
        inputs = "--input x=x.npy" if workload.endswith("onnx") else ""
        configs = [*CONFIGS, *PLACEMENTS, "config.yaml", "array.cfg"]
        yield from set.intersection(*(set(results(workload, f"-c {c} {inputs}")) for c in configs))
    yield from (f"alone: {line}" for line in results("maps.yaml", "--layers residual,hidden"))


def networks():
    for network in NETWORKS:
        configs = ["pack2304"]
        if network in ("resnet50", "mobilenet_v2", "encoder"):
            configs += PLACEMENTS[:2]
        lines = (set(results(network, f"-c {config} --no-check")) for config in configs)
        yield from set.intersection(*lines)


def interface():
    for command in COMMANDS:
        for flag in re.findall(r"(?<![\w-])--?[a-z][a-z-]*", packsim(f"{command} --help")):
            yield f"flag of {command}: {flag}"
    yield from (f"shipped: {name}" for name in re.findall(r"^  (\S+)", packsim("list"), re.M))
    for kind in ["workload", "config", "sweep"]:
        yield from keys(kind, json.loads(packsim(f"schema {kind}")))
    for file in ["device.yaml", "technology.yaml"]:
        yield f"opens: {file} {bool(packsim(f'show {file}'))}"

    reports = "--json out.json --csv out.csv"
    for workload in ["maps.yaml --param batch=1", "ragged.yaml", "topology.csv"]:
        for command, options in [
            ("run", "--timing-only --exact --set engines=2 --trace trace.json --program listing"),
            ("count", ""),
            ("compare", "-c tiny -c config.yaml --no-check --html out.html"),
        ]:
            packsim(f"{command} {workload} {options} {reports}")
            yield from json_fields(command, "out.json")
            yield from columns(command, "out.csv")
        yield from json_fields("trace", "trace.json")
    packsim("sweep sweep.yaml -o swept -j 2 --check-front")
    yield from columns("sweep", "swept/results.csv")
    yield from (f"file of sweep: {file.name}" for file in Path("swept").iterdir())

    packsim("import topology.csv -o imported.yaml")
    yield from (f"imported: {line}" for line in results("imported.yaml", ""))
    for status, arguments in [(2, "run missing.yaml"), (3, "count article --json /dev/full")]:
        packsim(arguments, status)
        yield f"exit status {status}: {arguments}"


def rtl():
    (top,) = (PROGRAM.parent.parent / "share/packsim/rtl").resolve().rglob("pack_top.sv")
    text = re.sub(r"//.*", "", top.read_text())
    for kind, name in re.findall(r"^ +(input|output|parameter) .*?(\w+)(?: = \d+)?,?$", text, re.M):
        yield f"pack_top: {kind} {name}"
    yield from (f"option: {word.split('=')[0]}" for word in packsim("show tiny --rtl").split())
    yield from results("article", "-c tiny --rtl --vectors vectors")
    yield from (f"file of vectors: {file.name}" for file in Path("vectors").iterdir())
    packsim("run article -c tiny --rtl --json out.json")
    yield from json_fields("run", "out.json")
    # The names under coverage.plan.counts are those of the RTL's points, so they are pack_top's.
    packsim(
        "verify -c tiny --set buffers.sram=ideal --first-seed 2 --seeds 1 --fail-fast "
        "--json out.json --junit out.xml"
    )
    # Which points one seed misses, and so whether there is such a list, depends on the seed.
    yield from (line for line in json_fields("verify", "out.json") if ".missed" not in line)


def main():
    part = {f.__name__: f for f in [operators, networks, interface, rtl]}[sys.argv[2]]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(HERE / "files", ".", dirs_exist_ok=True)
        found = set(part())
    if sys.argv[3:] == ["--print"]:
        print("\n".join(sorted(found)))
        return
    pinned = (HERE / "pinned" / f"{part.__name__}.txt").read_text().splitlines()
    assert pinned
    if broken := [line for line in pinned if line not in found]:
        sys.exit("These held in the release, and do not now:\n" + "\n".join(broken))
    print(f"all {len(pinned)} lines hold")


main()
