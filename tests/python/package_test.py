"""What the package needs, and what it says of itself."""

import ast
import doctest
import inspect
import re
from pathlib import Path

import packsim
import pytest
from packsim import _core

MANUAL = Path(__file__).parents[2] / "docs/python.md"


def test_its_version_is_the_commands(command):
    assert packsim.__version__ in command("--version").stdout.split()


def test_a_run_imports_no_other_package(script):
    assert "set()" in script("""
        import sys, packsim
        packsim.run("article").to_dict()
        print({"numpy", "pandas", "onnx", "onnxruntime", "torch"} & sys.modules.keys())
    """)


@pytest.mark.parametrize(
    ("missing", "call", "extra"),
    [
        ("pandas", "packsim.run('article').to_frame()", "pandas"),
        ("onnx", "packsim.run('m.onnx', calibration=[[[1.0]]])", "onnx"),
        ("onnxruntime", "packsim.run('m.onnx', calibration=[[[1.0]]])", "onnx"),
    ],
)
def test_a_missing_extra_is_named(script, missing, call, extra):
    printed = script(f"""
        import sys, onnx, packsim
        text = "<ir_version: 8> g (float[1] x) => (float[1] y) {{y = Relu(x)}}"
        onnx.save(onnx.parser.parse_model(text), "m.onnx")
        class Without:
            def find_spec(name, path, target):
                if name == "{missing}":
                    raise ModuleNotFoundError(name=name)
        sys.modules.pop("{missing}", None)
        sys.meta_path.insert(0, Without)
        try:
            {call}
        except ImportError as error:
            print(error)
    """)
    assert printed.endswith(f"needs the package '{missing}'; install it, or packsim[{extra}]\n")


def test_all_that_is_public_has_a_docstring_and_is_in_the_manual():
    words = set(re.findall(r"\w+", MANUAL.read_text()))
    for name in set(packsim.__all__) - {"__version__", "Report"}:
        value = getattr(packsim, name)
        assert value.__doc__ and name in words, name
        if inspect.isfunction(value):
            assert set(inspect.signature(value).parameters) - {"keywords", "keys"} <= words, name
        for member in (member for member in vars(value) if member[0] != "_"):
            assert getattr(value, member).__doc__ or member in value.__annotations__, member
            assert member in words, member


def test_the_packages_example_runs():
    outcome = doctest.testmod(packsim)
    assert outcome.attempted > 0 and outcome.failed == 0


def test_the_stub_has_what_the_module_has():
    stub = ast.parse(Path(packsim.__file__).with_name("_core.pyi").read_text())
    declared = {
        node.name: {f.name for f in node.body if isinstance(f, ast.FunctionDef)} - {"__init__"}
        for node in stub.body
        if isinstance(node, ast.ClassDef)
    }
    assert declared == {
        name: {member for member in vars(value) if member[0] != "_"}
        for name, value in inspect.getmembers(_core, inspect.isclass)
    }
    assert Path(packsim.__file__).with_name("py.typed").exists()
