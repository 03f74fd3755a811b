"""scripts/timing.sh must pass a sound design, and fail on each kind of fault that it looks for."""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts/timing"))
from blocks import Measurement  # noqa: E402
from model import PARTS, compare  # noqa: E402

SIZES = ["-DROWS=8", "-DTAPS=9", "-DTILE=0"]
MACRO = (ROOT / "rtl/memory/sram_macro.sv").read_text()

# Two multipliers in a row, in modules of their own.
PRODUCTS = """
module multiplier (input logic [8:0] a_i, b_i, output logic [8:0] high_o);
  assign high_o = 9'(18'(a_i) * b_i >> 9);
endmodule
module top #(parameter bit CUT = 0) (
    input logic clk_i, input logic [8:0] a_i, b_i, c_i, output logic [8:0] y_o);
  logic [8:0] first, first_q, second;
  multiplier u_first (.a_i, .b_i, .high_o(first));
  multiplier u_second (.a_i(CUT ? first_q : first), .b_i(c_i), .high_o(second));
  always_ff @(posedge clk_i) {first_q, y_o} <= {first, second};
endmodule
"""
BEHIND_A_MACRO = """
module top (input logic clk_i, read_i, input logic [3:0] row_i, input logic [1:0] strobes_i,
            input logic [15:0] word_i, output logic [15:0] y_o);
  logic [15:0] word;
  sram_macro #(.WORD(2), .DEPTH(16)) u_macro (
      .read_word_o(word), .write_row_i(~row_i), .write_word_i(word_i),
      .write_clk_i(clk_i), .*);
  always_ff @(posedge clk_i) y_o <= word[7:0] OPERATOR word[15:8];
endmodule
"""
ONE_OF_TWO_BEHIND_A_MACRO = """
module top #(parameter bit LATE = 0) (
    input logic clk_i, read_i, input logic [3:0] row_i, input logic [1:0] strobes_i,
    input logic [15:0] word_i, output logic [15:0] y_o, z_o);
  logic [15:0] word, first, second;
  sram_macro #(.WORD(2), .DEPTH(16)) u_macro (
      .read_word_o(word), .write_row_i(~row_i), .write_word_i(word_i),
      .write_clk_i(clk_i), .*);
  assign {first, second} = LATE ? {word_i, word} : {word, word_i};
  always_ff @(posedge clk_i) y_o <= first[7:0] * first[15:8];
  always_ff @(posedge clk_i) z_o <= second[7:0] * second[15:8];
endmodule
"""
ADDERS = """
module top #(parameter int N = 1) (
    input logic clk_i, input logic [8*N-1:0] a_i, b_i, output logic [8*N-1:0] y_o);
  for (genvar i = 0; i < N; i++) begin : g_adder
    always_ff @(posedge clk_i) y_o[8*i+:8] <= a_i[8*i+:8] + b_i[8*i+:8];
  end
endmodule
"""
BROADCAST = """
module reader (input logic clk_i, a_i, b_i, output logic y_o);
  always_ff @(posedge clk_i) y_o <= a_i ^ b_i;
endmodule
module top #(parameter int N = 1) (
    input logic clk_i, a_i, input logic [N-1:0] b_i, output logic [N-1:0] y_o);
  for (genvar i = 0; i < N; i++) begin : g_reader
    reader u_reader (.clk_i, .a_i, .b_i(b_i[i]), .y_o(y_o[i]));
  end
endmodule
"""


class Timing(unittest.TestCase):
    def time(self, source, *options, top="top", package=""):
        """The exit status, all that is printed, and each block's measurement."""
        with tempfile.TemporaryDirectory() as name:
            rtl = Path(name)
            (rtl / "design").mkdir()
            (rtl / "design/design.sv").write_text(source)
            (rtl / "design/design_pkg.sv").write_text(package)
            (rtl / "checks.svh").write_text((ROOT / "rtl/checks.svh").read_text())
            results = rtl / "results.json"
            command = [ROOT / "scripts/timing.sh", *SIZES, *options, "--top", top]
            done = subprocess.run(
                [*command, "--rtl-dir", rtl, "--json", results], capture_output=True, text=True
            )
            blocks = json.loads(results.read_text())["blocks"] if results.exists() else []
        return done.returncode, done.stdout + done.stderr, {row["block"]: row for row in blocks}

    def expect(self, status, text, source, *options, **design):
        found, printed, _ = self.time(source, *options, **design)
        self.assertEqual(found, status, printed)
        self.assertRegex(printed, text)

    def test_a_path_is_timed_whole_through_its_modules(self):
        self.expect(1, r"TOO SLOW\s+from [ab]_i\[\d\]\s+to +y_o\[\d\]", PRODUCTS)
        self.expect(0, "longest: top", PRODUCTS, "-GCUT=1")

    def test_a_macro_takes_its_access_time(self):
        self.expect(1, r"TOO SLOW\s+from word\[", MACRO + BEHIND_A_MACRO.replace("OPERATOR", "*"))
        self.expect(0, "1 kinds of memory", MACRO + BEHIND_A_MACRO.replace("OPERATOR", "^"))

    def test_a_broadcast_takes_longer_and_each_reader_has_its_area(self):
        one, many = (self.time(BROADCAST, f"-GN={n}")[2]["reader"] for n in (1, 256))
        self.assertGreater(many["ns"], one["ns"] + 0.2)
        self.assertAlmostEqual(many["gates"], 256 * one["gates"])

    def test_the_ideal_transposers_bank_has_too_many_addresses(self):
        self.expect(
            1,
            "piece_bank.bytes_q has 4 read and 4 write addresses",
            (ROOT / "rtl/ideal/piece_bank.sv").read_text(),
            *("-GWIDTH=4", "-DINDEX_BITS=12", "-DPIECE_BYTES=64"),
            top="piece_bank",
            package=(ROOT / "rtl/pack_pkg.sv").read_text(),
        )

    def test_a_single_port_macro_has_one_address(self):
        faulty = MACRO.replace("if (TWO_PORT)", "if (1)")
        self.expect(1, "has two addresses", faulty + BEHIND_A_MACRO.replace("OPERATOR", "^"))

    def test_equal_parts_are_mapped_once_and_each_has_its_area(self):
        one, many = (self.time(ADDERS, f"-GN={n}")[2]["top"] for n in (1, 50))
        self.assertAlmostEqual(many["ns"], one["ns"])
        self.assertAlmostEqual(many["gates"], 50 * one["gates"])

    def test_the_latest_of_equal_parts_counts(self):
        self.expect(1, "TOO SLOW", MACRO + ONE_OF_TWO_BEHIND_A_MACRO, "-GLATE=0")
        self.expect(1, "TOO SLOW", MACRO + ONE_OF_TWO_BEHIND_A_MACRO, "-GLATE=1")

    def test_the_model_must_agree_with_each_part(self):
        rows = [
            Measurement("engine.product.arrays.lane.array.cell", "pack_cell", 1, gates=9000),
            Measurement("engine.product.sums.reader", "macro_reader", 1, gates=100),
        ]
        exact = dict.fromkeys(PARTS, 0) | {"macs": 9000, "crossbars": 100}
        with contextlib.redirect_stdout(io.StringIO()):
            self.assertTrue(compare(rows, exact))
            self.assertFalse(compare(rows, exact | {"crossbars": 130}))
            self.assertFalse(compare(rows, exact | {"macs": 8200}))

    def test_a_latch_is_refused(self):
        latch = "module top (input logic g, d, output logic q); always @* if (g) q = d; endmodule"
        self.expect(1, r"top has a \$dlatch", latch)


if __name__ == "__main__":
    unittest.main()
