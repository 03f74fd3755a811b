"""pack_core on cocotbext-axi's RAM and register master. It is written from docs/core.md, and uses
nothing of packsim's but the RTL and a compiled image, whose folder is in IMAGE."""

import itertools
import json
import os
import random
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, with_timeout
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiRam

VERSION, SIGNATURE, CONTROL, STATUS, ERROR = 0, 4, 8, 12, 16
BASE, PROGRAM, PROGRAM_BYTES, COUNTERS = 24, 32, 40, 128
START, CLEAR = 1, 2
DONE, FAILED, INTERRUPT = 2, 4, 8
FAULT_CHECK = 4
CAUSES = 7

IMAGE = Path(os.environ["IMAGE"])
MANIFEST = json.loads((IMAGE / "manifest.json").read_text())
WHERE = 0x12_3456_7000  # any multiple of 4 KiB


class Platform:
    def __init__(self, dut):
        self.dut = dut
        Clock(dut.clk_i, 10, "ns").start()
        clocked = (dut.clk_i, dut.rst_ni, False)
        self.registers = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), *clocked)
        self.ram = AxiRam(AxiBus.from_prefix(dut, "m_axi"), *clocked, size=2**40)
        for side in (self.registers, self.ram):
            side.read_if.log.setLevel("WARNING")
            side.write_if.log.setLevel("WARNING")

    def add_back_pressure(self):
        chance = random.Random(1)
        for side in (self.registers, self.ram):
            reads, writes = side.read_if, side.write_if
            for channel in (reads.ar_channel, reads.r_channel):
                channel.set_pause_generator(chance.random() < 0.4 for _ in itertools.count())
            for channel in (writes.aw_channel, writes.w_channel, writes.b_channel):
                channel.set_pause_generator(chance.random() < 0.4 for _ in itertools.count())

    async def reset(self):
        self.dut.rst_ni.value = 0
        await ClockCycles(self.dut.clk_i, 2)
        self.dut.rst_ni.value = 1
        await ClockCycles(self.dut.clk_i, 2)

    async def run(self, memory):
        """Gives the status at the interrupt."""
        self.ram.write(WHERE, memory)
        assert await self.registers.read_dword(VERSION) == MANIFEST["stream_version"]
        assert await self.registers.read_dword(SIGNATURE) == MANIFEST["signature"]
        await self.registers.write_qword(BASE, WHERE)
        await self.registers.write_qword(PROGRAM, MANIFEST["program"]["address"])
        await self.registers.write_dword(PROGRAM_BYTES, MANIFEST["program"]["bytes"])
        await self.registers.write_dword(CONTROL, START)
        await with_timeout(RisingEdge(self.dut.interrupt_o), 2, "ms")
        return await self.registers.read_dword(STATUS)

    async def run_the_image(self):
        assert await self.run((IMAGE / "memory.bin").read_bytes()) == DONE | INTERRUPT
        assert MANIFEST["outputs"]
        for output in MANIFEST["outputs"]:
            found = self.ram.read(WHERE + output["address"], output["bytes"])
            expected = (IMAGE / output["expected"]).read_bytes()
            wrong = sum(a != b for a, b in zip(found, expected, strict=True))
            assert wrong == 0, f"{wrong} bytes of the output {output['name']} are wrong"

        *causes, cycles = await self.registers.read_qwords(COUNTERS, CAUSES + 1)
        assert sum(causes) == cycles > 0
        await self.registers.write_dword(CONTROL, CLEAR)
        assert not self.dut.interrupt_o.value


@cocotb.test()
async def runs_an_image_with_back_pressure(dut):
    platform = Platform(dut)
    platform.add_back_pressure()
    await platform.reset()
    await platform.run_the_image()


@cocotb.test()
async def stops_at_a_damaged_record_and_recovers(dut):
    platform = Platform(dut)
    await platform.reset()
    damaged = bytearray((IMAGE / "memory.bin").read_bytes())
    damaged[MANIFEST["program"]["address"] + 30] ^= 4
    assert await platform.run(damaged) == FAILED | INTERRUPT
    assert await platform.registers.read_dword(ERROR) == FAULT_CHECK
    await platform.reset()
    await platform.run_the_image()
